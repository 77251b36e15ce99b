import { appendNew, byId, element, isComposing, setText, whenChanged } from "../parley/dom.js";
import { keyFor } from "../parley/live.js";

export function startChat(desk) {
  const [bubble, panel, question] = [byId("bubble"), byId("assistant"), byId("question")];
  const scrollDown = () => (byId("conversation").scrollTop = byId("conversation").scrollHeight);
  let isOpen = false;
  let hasStarted = false;

  function open(wanted) {
    isOpen = wanted;
    desk.note(isOpen ? "panel_opened" : "panel_closed", "assistant");
    bubble.classList.remove("unread");
    render();
    scrollDown();
    (isOpen ? (question.disabled ? byId("assistant-on") : question) : bubble).focus();
  }

  const keys = {};
  async function ask(text) {
    if (!text.trim()) return;
    const seen = desk.state.round.moves_made;
    // The agent reads the server's draft, and must not take a late save for an edit made during its turn.
    await desk.draft.save();
    const reply = await desk.post("assistant/chat", { text, seen, key: keyFor(keys, "chat", text) });
    if (reply.ok) delete keys.chat;
    setText(byId("assistant-error"), reply.ok ? "" : reply.error);
    if (!reply.ok && !question.value) question.value = text;
  }

  const showWriting = whenChanged((html) => {
    // The server has cut it down to a few harmless tags.
    byId("writing").innerHTML = html;
    byId("writing").hidden = !html;
  });

  function render() {
    const { assistant, chat, writing } = desk.state;
    bubble.hidden = !assistant;
    panel.hidden = !assistant || !isOpen;
    bubble.setAttribute("aria-expanded", !panel.hidden);
    document.body.classList.toggle("with-assistant", !panel.hidden);
    if (!assistant) return;
    showWriting(writing);
    if (!assistant.may_stop && document.activeElement === byId("assistant-stop")) question.focus();
    byId("assistant-stop").hidden = !assistant.may_stop;
    const mayChat = assistant.enabled && assistant.capabilities.chat;
    bubble.classList.toggle("off", !assistant.enabled);
    bubble.classList.toggle("thinking", assistant.thinking);
    question.disabled = byId("ask-button").disabled = !mayChat;
    byId("starters").hidden = !mayChat || chat.some((message) => message.author === "person");
    let status = assistant.thinking ? (writing ? gettext("Writing…") : gettext("Thinking…")) : "";
    if (!mayChat && !status) status = assistant.enabled ? gettext("Chat is switched off.") : gettext("Your assistant is switched off.");
    setText(byId("assistant-status"), status);
    if (appendNew(byId("chat"), chat, line) || assistant.thinking) scrollDown();
  }

  bubble.addEventListener("click", () => open(!isOpen));
  byId("assistant-close").addEventListener("click", () => open(false));
  panel.addEventListener("keydown", (event) => event.key === "Escape" && open(false));
  byId("assistant-stop").addEventListener("click", () => desk.post("assistant/stop"));
  for (const starter of byId("starters").children) {
    // A browser that translates the page rewrites the label, and leaves the value.
    starter.addEventListener("click", async () => {
      if (hasStarted) return;
      hasStarted = true;
      question.focus();
      await ask(starter.value);
      hasStarted = !byId("assistant-error").textContent;
    });
  }
  question.addEventListener("keydown", (event) => event.key === "Enter" && isComposing(event) && event.preventDefault());
  byId("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    ask(question.value);
    question.value = "";
  });
  desk.live.addEventListener("chat", () => bubble.classList.toggle("unread", !isOpen));
  desk.live.addEventListener("change", render);
  render();
}

function line({ author, channel, sender, text, html, is_unfinished: isUnfinished }) {
  const speaker = sender || (author === "person" ? gettext("You") : gettext("Assistant"));
  const words = element("div", { class: html === undefined ? "words" : "prose", dir: "auto" }, text);
  // The server has cut it down to a few harmless tags.
  if (html !== undefined) words.innerHTML = html;
  const ending = isUnfinished && element("p", { class: "note" }, gettext("Not finished"));
  return element("div", { class: `line by-${author} ${channel}-line` }, element("strong", { class: !sender && "unseen" }, `${speaker}: `), words, ending);
}
