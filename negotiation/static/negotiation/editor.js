import { byId, setText, whenChanged } from "../parley/dom.js";
import { breachWords, gauge } from "./points.js";

// A partner can answer between the two clicks of a double click.
const REST_AFTER_SENDING_MS = 600;

export async function startEditor(desk) {
  const { draft, settings } = desk;
  const { default: buildFields } = await import(settings.editor);
  const fields = buildFields(byId("fields"), {
    issues: settings.issues,
    settings: settings.editor_settings,
    onChange: (values) => draft.edit(values),
  });
  const message = byId("message");
  const showGauge = whenChanged((utility) => byId("draft-gauge").replaceChildren(gauge(utility, settings)));
  let isSending = false;
  const maySend = () => desk.may("offer") && !isSending;

  function render() {
    fields.show(draft.offer, desk.offerToAnswer?.offer, desk.state.moves);
    showGauge(fields.utility?.(draft.offer) ?? (draft.error ? null : draft.stored.utility));
    if (message.value !== draft.message) message.value = draft.message;
    setText(byId("draft-breaches"), draft.error || breachWords(gettext("You cannot send this: it breaks your hard limits."), draft.stored));
    byId("undo-suggestion").hidden = !draft.undo;
    byId("send").setAttribute("aria-disabled", !maySend());
    for (const kind of ["end", "enter"]) byId(kind)?.setAttribute("aria-disabled", !desk.may(kind));
  }

  async function send(event) {
    event.preventDefault();
    if (!maySend()) return;
    if (!desk.hasWholeDraft()) return;
    isSending = true;
    render();
    const rest = new Promise((resolve) => setTimeout(resolve, REST_AFTER_SENDING_MS));
    const [sent] = await Promise.all([desk.move("offer", desk.state.round.moves_made, { offer: draft.offer, message: desk.messageWithMove }), rest]);
    if (sent.ok && settings.is_free_talk) byId("say-form").scrollIntoView({ block: "nearest" });
    isSending = false;
    render();
  }

  message.addEventListener("input", () => draft.edit({}, message.value));
  // Enter on an option would otherwise send an offer that is half made.
  byId("fields").addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  byId("undo-suggestion").addEventListener("click", () => draft.undo());
  byId("editor").addEventListener("submit", send);
  draft.addEventListener("change", render);
  desk.live.addEventListener("change", render);
  // On a slow connection, the person can type before the editor has loaded.
  if (message.value) draft.edit({}, [draft.message, message.value].filter(Boolean).join(" "));
  render();
}
