// A group of buttons or links that Tab passes in one press, and that arrow keys move through.

const STEPS = {
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  Home: -Infinity,
  End: Infinity,
};

/** Call it again after the group's items are replaced. */
export function oneTabStop(group) {
  const items = [...group.querySelectorAll("button, a")];
  const stopAt = (stop) => items.forEach((item) => (item.tabIndex = item === stop ? 0 : -1));
  stopAt(items[0]);
  for (const item of items) item.onfocus = () => stopAt(item);
  group.onkeydown = (event) => {
    if (!STEPS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = items.indexOf(event.target) + STEPS[event.key];
    items[Math.min(Math.max(to, 0), items.length - 1)].focus();
  };
  return group;
}
