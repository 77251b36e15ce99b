import { byId, fill, setText } from "../parley/dom.js";
import { minutesAndSeconds } from "../live/summons.js";

const SIGN_OF_LIFE_MS = 4000;

export default function start(desk) {
  const { live } = desk;
  const notice = byId("other-seat");
  byId("connection").after(notice);

  function render() {
    const { other, round } = desk.state;
    const isAway = other.away_until !== null && round.status === "running";
    let text = other.is_agent ? gettext("The other side is now played by a computer program.") : "";
    if (isAway) text = gettext("The other person is away.");
    notice.hidden = !text;
    setText(byId("other-seat-text"), text);
    const time = minutesAndSeconds(other.away_until - live.now());
    setText(byId("other-seat-clock"), isAway ? fill(gettext("We will wait another %(time)s."), { time }) : "");
  }

  live.addEventListener("change", render);
  live.addEventListener("seat_lost", () => location.reload());
  setInterval(render, 500);
  setInterval(() => live.connected || desk.post("here"), SIGN_OF_LIFE_MS);
  render();
}
