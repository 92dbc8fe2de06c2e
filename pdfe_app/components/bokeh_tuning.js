// Changes to BokehJS, without which most of a redraw goes into work that this page has no use for.

// It asks the browser for a CSS variable before every colour and width that it paints. We style by properties.
const visuals = Bokeh.require("core/visuals/visual").VisualProperties.prototype
visuals._get_css_value = () => ""

// It asks for the font size of the plot before each label. All our sizes are in pixels.
Object.defineProperty(Bokeh.require("models/plots/plot_canvas").PlotView.prototype, "base_font_size", {value: 13, configurable: true})

// Marks that move are on the overlay canvas, so that the rest need not be painted again. They too end at the frame.
Object.defineProperty(Bokeh.require("models/renderers/glyph_renderer").GlyphRendererView.prototype, "needs_clip", {value: true, configurable: true})

// It lays out every plot again whenever any widget or plot changes. A card's size comes from CSS alone, so
// the card can lay out its own content, when that changes or is resized, and ignore the rest of the page.
function layOutAlone(view, content) {
  const inherited = Object.getPrototypeOf(view)
  let own = false
  for (const step of ["update_layout", "measure_layout", "update_bbox", "_compute_layout", "after_layout"]) {
    view[step] = () => own && inherited[step].call(view)
  }
  Object.defineProperty(view, "is_managed", {value: false, configurable: true})
  let planned = false
  function layOut() {
    planned = false
    if (!content.clientWidth) return
    own = true
    try {
      view.update_layout()
      inherited.compute_layout.call(view)
    } finally {
      own = false
    }
  }
  // A layout paints at once, which throws while a mark's new data is only half applied. So it waits its turn.
  view.compute_layout = view.invalidate_layout = () => {
    if (!planned) setTimeout(layOut)
    planned = true
  }
  new ResizeObserver(() => view.compute_layout()).observe(content)
}
