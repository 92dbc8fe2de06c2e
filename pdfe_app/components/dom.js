// Strings among the children become text nodes, so a catalogue's names are never read as HTML.
function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

function follow(model, names, draw) {
  model.on(names, draw)
  draw()
}

function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]))
  h("a", {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
