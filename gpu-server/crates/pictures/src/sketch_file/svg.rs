//! Paints the paths of an SVG. Linked files, filters, masks and patterns are left out, since the
//! file may come from anyone, and they could read the server's files or take any time.

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, RgbaImage};
use resvg::tiny_skia::{self, Pixmap, Transform};
use resvg::usvg::roxmltree::{Document, ParsingOptions};
use resvg::usvg::{self, FillRule, Group, Node, Paint, Resolvers};

const MOST_BYTES: usize = 4 << 20;
const MOST_NODES: u32 = 20_000;
const MOST_STYLE_BYTES: usize = 64 << 10;
/// The greatest total length of lines, in page widths. A finished drawing has about ten.
const MOST_INK: f32 = 1000.0;
/// In pixels, so that a hairline still shows.
const THINNEST_LINE: f32 = 2.0;
/// Reading recurses once for each level of nesting.
const STACK_BYTES: usize = 64 << 20;
const LEFT_OUT: [&str; 6] = ["clipPath", "feImage", "image", "marker", "mask", "pattern"];

pub fn render(text: &str, side: u32) -> Result<DynamicImage> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let painting = thread.spawn_scoped(scope, || render_paths(&plain(text)?, side))?;
        painting.join().ok().context("the SVG cannot be painted")?
    })
}

/// Removes or refuses the elements that the SVG parser would copy many times over.
fn plain(text: &str) -> Result<String> {
    ensure!(
        text.len() <= MOST_BYTES,
        "the SVG is over 4 MiB; save it as a PNG"
    );
    ensure!(
        !text.contains("<!ENTITY"),
        "the SVG declares entities; save it as a plain SVG or a PNG"
    );
    let options = ParsingOptions {
        allow_dtd: true,
        nodes_limit: MOST_NODES,
        ..Default::default()
    };
    let document = Document::parse_with_options(text, options).context("the SVG cannot be read")?;
    let (mut plain, mut copied, mut style_bytes) = (String::new(), 0, 0);
    for node in document.descendants() {
        let (name, range) = (node.tag_name().name(), node.range());
        if range.start < copied {
            continue;
        }
        ensure!(
            name != "use",
            "the SVG has clones (<use>); unlink them, or save it as a PNG"
        );
        if name == "style" {
            style_bytes += range.len();
        } else if LEFT_OUT.contains(&name) {
            plain += &text[copied..range.start];
            copied = range.end;
        }
    }
    ensure!(
        style_bytes <= MOST_STYLE_BYTES,
        "the SVG has over 64 KiB of styles; save it as a PNG"
    );
    Ok(plain + &text[copied..])
}

fn render_paths(text: &str, side: u32) -> Result<DynamicImage> {
    let tree = usvg::Tree::from_str(text, &usvg::Options::default(), &Resolvers::default())?;
    let mut paths = Vec::new();
    collect(tree.root(), 1.0, &mut paths);

    ensure!(
        !paths.is_empty(),
        "the SVG has no paths; if it holds a picture, save that as a PNG"
    );
    let size = tree.size();
    let ink: f32 = paths.iter().map(|(path, _)| ink_of(path)).sum();
    ensure!(
        ink <= MOST_INK * size.width().max(size.height()),
        "the SVG's lines would cross its page over {MOST_INK} times; save it as a PNG"
    );
    let scale = side as f32 / size.width().max(size.height());
    let [width, height] =
        [size.width(), size.height()].map(|extent| (extent * scale).ceil() as u32);
    let mut pixmap = Pixmap::new(width, height).context("the SVG has no area")?;
    for (path, opacity) in paths {
        let place = path.abs_transform().post_scale(scale, scale);
        paint(&mut pixmap, path, opacity, place);
    }
    let picture = RgbaImage::from_raw(width, height, pixmap.take_demultiplied());
    Ok(picture.expect("a pixmap has four bytes a pixel").into())
}

fn collect<'a>(group: &'a Group, opacity: f32, paths: &mut Vec<(&'a usvg::Path, f32)>) {
    let opacity = opacity * group.opacity().get();
    for node in group.children() {
        match node {
            Node::Group(group) => collect(group, opacity, paths),
            Node::Path(path) if path.is_visible() => paths.push((path, opacity)),
            _ => {}
        }
    }
}

/// What painting it costs: its length, and its width again at each point.
fn ink_of(path: &usvg::Path) -> f32 {
    let points = path.data().points();
    let steps = points.windows(2).map(|ends| ends[0].distance(ends[1]));
    let length: f32 = steps.sum();
    let width = path.stroke().map_or(0.0, |stroke| stroke.width().get());
    let (across, down) = path.abs_transform().get_scale();
    (length + width * points.len() as f32) * across.max(down)
}

fn paint(pixmap: &mut Pixmap, path: &usvg::Path, opacity: f32, place: Transform) {
    let solid = |paint: &Paint, own_opacity: f32| {
        let colour = match paint {
            Paint::Color(colour) => *colour,
            Paint::LinearGradient(gradient) => gradient.stops().first()?.color(),
            Paint::RadialGradient(gradient) => gradient.stops().first()?.color(),
            Paint::Pattern(_) => return None,
        };
        let alpha = (opacity * own_opacity * 255.0) as u8;
        let mut paint = tiny_skia::Paint::default();
        paint.set_color_rgba8(colour.red, colour.green, colour.blue, alpha);
        Some(paint)
    };
    if let Some(fill) = path.fill()
        && let Some(paint) = solid(fill.paint(), fill.opacity().get())
    {
        let rule = match fill.rule() {
            FillRule::NonZero => tiny_skia::FillRule::Winding,
            FillRule::EvenOdd => tiny_skia::FillRule::EvenOdd,
        };
        pixmap.fill_path(path.data(), &paint, rule, place, None);
    }
    if let Some(stroke) = path.stroke()
        && let Some(paint) = solid(stroke.paint(), stroke.opacity().get())
    {
        let mut pen = stroke.to_tiny_skia();
        (pen.dash, pen.width) = (None, pen.width.max(THINNEST_LINE / place.get_scale().0));
        pixmap.stroke_path(path.data(), &paint, &pen, place, None);
    }
}
