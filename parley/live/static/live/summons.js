// Calling back somebody who is waiting for others, and may be looking at another tab.

const FLASH_MS = 1000;
let isSummoned = false;

export function minutesAndSeconds(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

// Goes to `url` now, or else chimes, flashes the title and notifies, and goes when the tab is looked at.
export function summon(text, url) {
  if (isSummoned) return;
  isSummoned = true;
  if (!document.hidden) return location.replace(url);
  const title = document.title;
  const flash = () => (document.title = document.title === title ? `● ${text}` : title);
  flash();
  setInterval(flash, FLASH_MS);
  document.addEventListener("visibilitychange", () => location.replace(url), { once: true });
  chime();
  if (window.Notification?.permission === "granted") new Notification(text).onclick = () => focus();
}

// Shows `button` if the browser could still be asked for the right to notify.
export function offerNotification(button) {
  button.hidden = window.Notification?.permission !== "default";
  button.addEventListener("click", () => Notification.requestPermission().then(() => (button.hidden = true)));
}

function chime() {
  const audio = new AudioContext();
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 660 }), new GainNode(audio, { gain: 0.2 })];
  tone.frequency.setValueAtTime(880, 0.2);
  volume.gain.exponentialRampToValueAtTime(0.001, 1.2);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(1.2);
}
