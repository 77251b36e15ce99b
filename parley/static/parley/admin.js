// Scrolling a long form would otherwise change the number that has the focus.
addEventListener("wheel", ({ target }) => target.matches("input[type=number]") && target.blur(), { passive: true });

// A number field drops a comma, so that 12,50 would be saved as 1250. As text it is kept, and the form refuses it.
addEventListener("beforeinput", (event) => {
  const { target, data } = event;
  if (!(target.matches("input[type=number]") && data?.includes(","))) return;
  event.preventDefault();
  const typed = target.value + data;
  target.type = "text";
  target.value = typed;
});
