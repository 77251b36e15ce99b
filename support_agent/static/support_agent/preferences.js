import { byId, element, setText, whenChanged } from "../parley/dom.js";

export function startPreferences(desk) {
  const labels = {
    chat: gettext("Chat with you"),
    toast: gettext("Show notifications"),
    tool_enable: gettext("Enable and disable tools"),
    tool_visibility: gettext("Show and hide tools"),
    tool_order: gettext("Reorder tools"),
    fill_offer: gettext("Fill in your offer"),
    fill_text: gettext("Write to the other side"),
    submit_counter: gettext("Make counter-offers"),
    accept: gettext("Agree to a deal"),
    end: gettext("Walk away"),
  };
  const boxes = {};
  for (const [name, label] of Object.entries(labels)) {
    boxes[name] = element("input", { type: "checkbox", onchange: () => change({ capabilities: { [name]: boxes[name].checked } }) });
    byId("capability-list").append(element("label", { class: "check" }, boxes[name], label));
  }

  async function change(wishes) {
    const reply = await desk.post("assistant/preferences", wishes);
    setText(byId("assistant-error"), reply.ok ? "" : reply.error);
    if (!reply.ok) show(desk.state.assistant);
  }

  function show({ enabled, capabilities, autonomy, highest_autonomy: highest, outlet }) {
    byId("assistant-on").checked = enabled;
    for (const [name, box] of Object.entries(boxes)) {
      box.parentElement.hidden = !(name in capabilities);
      box.checked = Boolean(capabilities[name]);
    }
    const levels = [...byId("autonomy").options];
    levels.forEach((level, rank) => (level.hidden = level.disabled = rank > levels.findIndex(({ value }) => value === highest)));
    byId("autonomy").value = autonomy;
    byId("outlet").value = outlet;
  }

  const showChanges = whenChanged(show);
  function render() {
    if (!desk.state.assistant) return;
    const { enabled, capabilities, autonomy, highest_autonomy, outlet } = desk.state.assistant;
    showChanges({ enabled, capabilities, autonomy, highest_autonomy, outlet });
  }

  byId("assistant-on").addEventListener("change", ({ target }) => change({ enabled: target.checked }));
  for (const name of ["autonomy", "outlet"]) byId(name).addEventListener("change", ({ target }) => change({ [name]: target.value }));
  desk.live.addEventListener("change", render);
  render();
}
