import { byId } from "../parley/dom.js";
import { startAutopilot } from "./autopilot.js";
import { startChat } from "./chat.js";
import { startEffects } from "./effects.js";
import { startPreferences } from "./preferences.js";

export default function start(desk) {
  startEffects(desk);
  if (byId("autopilot")) startAutopilot(desk);
  if (byId("assistant")) {
    startChat(desk);
    startPreferences(desk);
  }
}
