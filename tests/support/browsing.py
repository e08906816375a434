"""Pages on the screens that people read them on."""

SCREENS = [(width, scheme) for width in (1280, 390) for scheme in ("light", "dark")]
# The least contrast between any visible text and what is behind it, as WCAG measures it.
LEAST_CONTRAST = """() => {
    const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
        .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, value, index) => sum + value * [0.2126, 0.7152, 0.0722][index], 0.05);
    const behind = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour.endsWith(", 0)") ? behind(element.parentElement) : colour;
    };
    const hasWords = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && /\\w/.test(node.data));
    const texts = [...document.querySelectorAll("body *")].filter((one) => one.offsetWidth && hasWords(one));
    return Math.min(...texts.map((one) => {
        const ratio = luminance(getComputedStyle(one).color) / luminance(behind(one));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


def use_screen(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)


def assert_legible(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert 4.5 <= page.evaluate(LEAST_CONTRAST) <= 21
    is_dark = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")
    assert is_dark == page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
