// The steps that the student can pick, by node or by message.
/// <reference lib="es2024.collection" />
"use strict";

const OTHER_STEPS = "other";

/** The node whose steps are listed, unless a message is chosen. */
const chosen = { node: "", message: "" };

/**
 * @param {View} view
 * @param {(offer: number) => void} onPick
 */
function showPicker(view, onPick) {
  const offers = view.offers.map((offer, at) => ({ ...offer, node: offer.node ?? OTHER_STEPS, at }));
  const nodes = [...new Set(offers.map((offer) => offer.node))].sort((left, right) => left.localeCompare(right, "en", { numeric: true }));
  // Where no step takes the chosen message away, its receiver's steps come closest.
  if (!offers.some((offer) => offer.messages.includes(chosen.message))) {
    const message = view.variants.flatMap((track) => track.messages).find(({ id }) => id === chosen.message);
    Object.assign(chosen, { node: message?.to ?? chosen.node, message: "" });
  }
  if (!nodes.includes(chosen.node)) chosen.node = nodes.find((node) => offers.some((it) => it.node === node && it.variants.length)) ?? nodes[0] ?? "";
  const chips = nodes.map((node) => {
    const count = offers.filter((offer) => offer.node === node && offer.variants.length).length;
    const isPressed = String(node === chosen.node && !chosen.message);
    return html("button", [node, html("span.faint", [` ${count}`])], { "data-node": node, "data-focus": `node ${node}`, "aria-pressed": isPressed });
  });
  byId("nodes").replaceChildren(...(nodes.length > 1 ? chips : []));
  for (const row of document.querySelectorAll(".row[data-node]")) row.classList.toggle("chosen", !chosen.message && !byId("picker").hidden && row.getAttribute("data-node") === chosen.node);
  for (const message of document.querySelectorAll("[data-message]")) message.ariaPressed = String(message.getAttribute("data-message") === chosen.message);

  const going = view.variants.filter((track) => !track.end).length;
  /** @param {typeof offers[number]} offer */
  const offerView = ({ text, changes, variants, at }) => {
    const isPartial = variants.length > 0 && variants.length < going;
    const only = isPartial && html("span.warned", [`only in ${variants.map((variant) => view.variants[variant].variant).join(", ")}`]);
    const effect = variants.length > 0 && html("span.caption", [changes.join("; ") || "changes nothing"]);
    return button(".offer", [html("code", [text]), only, effect], () => onPick(at), { "data-offer": text, "data-focus": `offer ${text}` });
  };
  const listed = offers.filter((offer) => (chosen.message ? offer.messages.includes(chosen.message) : offer.node === chosen.node));
  const [enabled, others] = [listed.filter((offer) => offer.variants.length), listed.filter((offer) => !offer.variants.length)];
  // Many calls of one action would push the other actions out of sight.
  const byAction = [...Map.groupBy(enabled, (offer) => offer.text.split("(")[0])].flatMap(([action, same]) => {
    if (same.length <= 5 || same.length === enabled.length) return same.map(offerView);
    return [fold(`action ${action}`, [html("code", [`${action}(…)`]), ` ${same.length} ways`], () => same.map(offerView))];
  });
  const whose = chosen.message ? " for this message" : nodes.length > 1 ? ` of ${chosen.node}` : "";
  setChildren("offers", [
    html("h4", [going ? `${enabled.length ? "Take a step" : "No enabled step"}${whose}` : "Every run has ended. Go back a step."]),
    ...byAction,
    others.length > 0 && fold("not enabled", [`Not enabled: ${others.length}. Try one to see why.`], () => others.map(offerView)),
    view.more > 0 && html("p.faint", [`${view.more} more steps are not listed. You can type them.`]),
  ]);
}

/**
 * Whether a click on this element chose a node or a message.
 * @param {Element} target
 */
function chooseFrom(target) {
  const [node, message] = ["data-node", "data-message"].map((name) => target.closest(`[${name}]`)?.getAttribute(name));
  if (!node && !message) return false;
  Object.assign(chosen, { node: node ?? chosen.node, message: message ?? "" });
  return true;
}
