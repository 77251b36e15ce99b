// Written for any browser, since it speaks to those that cannot run the other scripts.
if (!(window.HTMLDialogElement && window.WebSocket && window.ResizeObserver && Array.prototype.findLast)) {
  document.getElementById("old-browser").removeAttribute("hidden");
}
