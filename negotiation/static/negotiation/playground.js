import { byId } from "../parley/dom.js";

const hints = JSON.parse(byId("hints").textContent);
const { scenario, partner, role } = byId("playground").elements;

function describe() {
  const chosen = hints.scenarios[scenario.value];
  if (!chosen) return;
  byId("scenario-hint").textContent = chosen.summary;
  chosen.roles.forEach((name, index) => (role.options[index].text = name));
  for (const option of partner.options) option.hidden = option.disabled = !chosen.partners.includes(option.value);
  if (!chosen.partners.includes(partner.value)) partner.value = chosen.partners[0];
  byId("partner-hint").textContent = hints.partners[partner.value] ?? "";
}

byId("playground").addEventListener("change", describe);
addEventListener("pageshow", describe);
describe();
