/**
 * Makes a text node for go-app, which sets the whole of nodeValue each time that a reply grows. That
 * would clear a selection in the text, so this node replaces only what has changed.
 * @param {string} text
 * @returns {Text}
 */
export const createTextNode = (text) => Object.defineProperty(new Text(text), "nodeValue", growingValue);

/** @type {PropertyDescriptor & ThisType<Text>} */
const growingValue = {
  get() { return this.data; },
  set(/** @type {string} */ next) {
    const old = this.data;
    let same = next.startsWith(old) ? old.length : 0;
    while (same < old.length && old[same] === next[same]) same++;
    this.replaceData(same, old.length, next.slice(same));
  },
};
