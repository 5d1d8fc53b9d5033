import pytest

from pagekiln import Options, Settings
from pagekiln.model.paper import MM, parse_margins, parse_size


@pytest.mark.parametrize(
    "text", ["62mm 29mm", "6.2CM 2.9cm", "62 mm x 29 mm", "62mmx29mm", "29mm 62mm landscape"]
)
def test_ways_to_write_a_size(text):
    assert parse_size(text) == pytest.approx((62 * MM, 29 * MM))


def test_margin_shorthand():
    assert [parse_margins(text) for text in ("0", "1in 4px", "1pt 2pt 3pt", "1pt 2pt 3pt 1pc")] == [
        (0, 0, 0, 0),
        (72, 3, 72, 3),
        (1, 2, 3, 2),
        (1, 2, 3, 12),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"papr": "A4"}, "options.papr: unknown field, did you mean 'paper'?"),
        ({"pageRanges": "1"}, "did you mean 'page_ranges'?"),
        ({"paper": "A99"}, "options.paper: 'A99' is neither"),
        ({"paper": "1mm 1mm"}, "from 5mm"),
        ({"paper": "A4}body{display:none"}, "options.paper"),
        ({"margin": 10}, "options.margin: '10' is not a length"),
        ({"scale": 3}, "options.scale"),
        ({"page_ranges": "3-1"}, "options.page_ranges"),
        ({"locale": "German"}, "options.locale"),
        ({"timezone": "localtime"}, "options.timezone"),
        ({"tolerate": ["all"]}, "'missing_asset'"),
    ],
)
def test_a_bad_option_is_named(fails, options, message):
    assert message in fails("invalid_request", Options, **options)


def test_settings_from_the_environment(monkeypatch, fails):
    monkeypatch.setenv("PAGEKILN_ALLOW_HOSTS", "Files.intranet, *.corp:8080")
    monkeypatch.setenv("PAGEKILN_PUBLIC_FETCH", "false")
    settings = Settings.from_env(max_pages=3)
    assert (settings.allow_hosts, settings.public_fetch, settings.max_pages) == (
        ("files.intranet", "*.corp:8080"),
        False,
        3,
    )
    assert "settings.allow_hosts" in fails("invalid_request", Settings, allow_hosts=["http://a/"])
