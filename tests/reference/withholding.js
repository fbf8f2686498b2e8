// No promotion of what was just consumed (docs/ranking.md, "Constraints").

/** Copies `items`, adding `withheld` and `utility`. `getGain` returns an item's personal terms. */
export function addUtilities(items, getGain) {
  const comparableItems = items.filter((item) => item.distance !== null && !item.isFixed);
  const minGain = Math.min(...comparableItems.map(getGain));
  return items.map((item) => {
    const gain = item.distance === null ? 0 : getGain(item);
    const withheld = item.distance === null ? 0 : item.withheldShare * Math.max(0, gain - minGain);
    return { ...item, withheld, utility: item.serverRelevance + gain - withheld };
  });
}
