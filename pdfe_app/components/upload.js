export function render({model}) {
  let files = []
  const input = h("input", {type: "file", multiple: true, onchange: () => {
    files = [...input.files]
    input.value = ""  // so that the same file can be chosen again
    model.send_msg({files: files.map(({name, size}) => ({name, size}))})
  }})
  const text = h("span")
  const label = h("label", {className: model.filled ? "outlined filled" : "outlined"}, text, input)
  follow(model, ["progress"], () => {
    label.ariaBusy = model.progress !== null
    text.textContent = model.progress === null ? model.label : `${Math.floor(100 * model.progress)}%`
  })

  model.on("msg:custom", ({request, file, start, stop}) => {
    if (!files[file]) return  // other files were chosen meanwhile
    const reader = new FileReader()
    reader.onloadend = () => model.send_msg({request, chunk: reader.result?.split(",").at(-1) ?? null})
    reader.readAsDataURL(files[file].slice(start, stop))
  })
  return label
}
