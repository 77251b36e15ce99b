// Shows only the fields that matter: the settings that are ticked, and those of a question's kind.
document.addEventListener("DOMContentLoaded", () => {
  const UNCHANGED = "*";
  const FOLD_FROM = 3;
  const show = (field, isShown) => field.closest(".form-row").classList.toggle("study-unused", !isShown);
  const all = (selector) => document.querySelectorAll(selector);

  function update() {
    for (const box of all("input[name=changes]")) {
      for (const field of all(`[name="${box.value}"], [name^="levels-"][name$="-${box.value}"]`)) show(field, box.checked);
    }
    for (const field of all("[data-unused-by]")) {
      const kind = field.form.elements[field.name.replace(/[^-]+$/, "kind")].value;
      show(field, !field.dataset.unusedBy.split(" ").includes(kind));
    }
  }

  function keepUnchangedApart(ticked) {
    for (const box of document.getElementsByName(ticked.name)) {
      if ((box.value === UNCHANGED) !== (ticked.value === UNCHANGED)) box.checked = false;
    }
  }

  // The ready-made Likert options would be in the way of any other kind.
  function swapReadyOptions(kind) {
    const options = kind.form.elements[kind.name.replace(/kind$/, "options")];
    const ready = document.querySelector("[name=items-__prefix__-options]").value;
    const wantsThem = ["likert", "attention"].includes(kind.value);
    if (options.value === (wantsThem ? "" : ready)) options.value = wantsThem ? ready : "";
  }

  // A question's fields fill a screen, so a long survey opens as a list.
  function foldSavedQuestions() {
    const saved = all("#items-data > .original");
    if (saved.length < FOLD_FROM) return;
    for (const question of saved) {
      const button = Object.assign(document.createElement("button"), { type: "button", className: "study-fold" });
      const title = question.querySelector("h3 strong");
      title.replaceWith(button);
      button.append(title);
      button.ariaExpanded = question.querySelector(".errorlist") !== null;
      button.addEventListener("click", () => (button.ariaExpanded = button.ariaExpanded === "false"));
    }
  }

  document.addEventListener("change", ({ target }) => {
    if (target.type === "checkbox" && target.checked) keepUnchangedApart(target);
    if (/^items-\d+-kind$/.test(target.name)) swapReadyOptions(target);
    update();
  });
  document.addEventListener("formset:added", update);
  update();
  foldSavedQuestions();
});
