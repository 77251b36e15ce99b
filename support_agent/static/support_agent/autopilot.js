import { byId, element, setText, whenChanged } from "../parley/dom.js";

export function startAutopilot(desk) {
  const [toggle, menu] = [byId("autopilot"), byId("driver")];
  byId("editor-title").after(byId("autopilot-notice"), byId("autopilot-ended"));

  function show({ on, notice, usable, driver, drivers }) {
    toggle.checked = on;
    toggle.disabled = !on && !usable;
    menu.hidden = drivers.length < 2;
    menu.replaceChildren(...drivers.map((name) => element("option", { selected: name === driver }, name)));
    byId("autopilot-notice").hidden = !on;
    setText(byId("autopilot-ended"), notice);
    byId("autopilot-ended").hidden = !notice;
    document.body.classList.toggle("on-autopilot", on);
  }

  async function change() {
    const wanted = { on: toggle.checked, driver: menu.value || null };
    // The server sets an unsent message aside, so it must have all of it first.
    await desk.draft.save();
    const reply = await desk.post("autopilot", wanted);
    desk.complain(reply.ok ? "" : reply.error);
    if (!reply.ok) show(desk.state.autopilot);
  }

  const render = whenChanged(show);
  toggle.addEventListener("change", change);
  menu.addEventListener("change", change);
  desk.live.addEventListener("change", () => render(desk.state.autopilot));
  render(desk.state.autopilot);
}
