// Form fields, and rows of choices.

import { addressWith, currentAddress } from "../address.js";
import { h } from "../dom.js";

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control);
}

/**
 * An input that starts with the value that the address gives its name.
 * @param {string} name
 * @param {Attributes} attributes
 */
export function input(name, attributes = {}) {
  const value = currentAddress().parameters.get(name);
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("input", { id: name, name, value, ...plain, ...attributes });
}

/**
 * A date picker, or a text field if the value is one that a picker would drop, such as `7d`.
 * @param {string} name
 * @param {string | null} value
 * @param {Attributes} attributes
 */
export function dateInput(name, value, attributes = {}) {
  const fitsPicker = !value || /^\d{4}-\d\d-\d\d$/.test(value);
  return input(name, { type: fitsPicker ? "date" : "text", value, ...attributes });
}

/**
 * @param {string} name
 * @param {Record<string, string>} choices Labels, by value.
 */
export function select(name, choices) {
  const chosen = currentAddress().parameters.get(name);
  const options = Object.entries(choices).map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", { id: name, name }, options);
}

/**
 * Links that each set one parameter of the address.
 * @param {string} label
 * @param {string} name
 * @param {[value: string, label: string][]} choices
 */
export function switcher(label, name, choices) {
  const chosen = currentAddress().parameters.get(name) ?? "";
  const links = choices.map(([value, text]) => {
    const href = addressWith({ [name]: value });
    const id = `${name}-${value}`;
    return h("a", { id, href, "aria-current": value === chosen && "true" }, text);
  });
  return h("nav", { class: "switcher", "aria-label": label }, links);
}

/**
 * A form that stays on the page.
 * @param {Attributes} attributes
 * @param {(values: Record<string, string>) => void} onSubmit
 * @param {Child[]} children
 */
export function form(attributes, onSubmit, ...children) {
  const element = h("form", attributes, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = Array.from(new FormData(element), ([name, value]) => [name, String(value)]);
    onSubmit(Object.fromEntries(values));
  });
  return element;
}
