from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openceres.page.values import Typed, read_typed


@pytest.mark.parametrize(
    ("text", "language", "number", "unit"),
    [
        ("320", None, 320, None),
        ("1999", "en", 1999, None),
        ("0", None, 0, None),
        ("−3.5 °C", "en", -3.5, "°C"),
        ("1,234", "en", 1234, None),
        ("1,234", "de", 1.234, None),
        ("1.234", "de-AT", 1234, None),
        ("1.234", "en-US", 1.234, None),
        ("0.125", None, 0.125, None),
        ("1,234.5", None, 1234.5, None),
        ("1.234,5", None, 1234.5, None),
        ("1,234,567", None, 1234567, None),
        ("12,34,567", "en-IN", 1234567, None),
        ("1'234.50", "de-CH", 1234.5, None),
        ("1\u202f234,5 km", "fr", 1234.5, "km"),
        ("12 500", "ru", 12500, None),
        ("4.5", "de", 4.5, None),
        ("$1,299.00", "en", 1299, "$"),
        ("$9,970", None, 9970, "$"),
        ("-$5", "en", -5, "$"),
        ("$19.99 USD", "en", 19.99, "USD"),
        ("R$ 49,90", "pt-BR", 49.9, "R$"),
        ("CHF 20.–", "de-CH", 20, "CHF"),
        ("12,50 €", "en", 12.5, "€"),
        ("1.299,- €", "de", 1299, "€"),
        ("3,20 €/kg", "de", 3.2, "€/kg"),
        ("45%", None, 45, "%"),
        ("%45", "tr", 45, "%"),
        ("142 min.", "en", 142, "min"),
        ("320 pages", "en", 320, "pages"),
        ("320 Seiten", "de", 320, "Seiten"),
        ("2 Hours", "en", 2, "Hours"),
        ("85 m²", "de", 85, "m²"),
        ("1,200 sq ft", "en", 1200, "sq ft"),
        ("120 km/h", None, 120, "km/h"),
        ("16GB", None, 16, "GB"),
        ("1.88 m (6 ft 2 in)", "en", 1.88, "m"),
        ("$2.3 million", "en", 2_300_000, "$"),
        ("$1.1B", "en", 1_100_000_000, "$"),
        ("4,1 Mio. €", "de", 4_100_000, "€"),
        ("１，２００円", "ja", 1200, "円"),
        ("3.5万円", "ja", 35_000, "円"),
        ("5千克", "zh-Hans", 5, "千克"),
        ("320ページ", "ja", 320, "ページ"),
        ("١٢٫٥ كم", "ar", 12.5, "كم"),
        ("१२० मिनट", "hi", 120, "मिनट"),
        ("1.234", "de-XX-nonsense", 1234, None),
    ],
)
def test_quantities(text, language, number, unit):
    assert read_typed(text, language) == Typed(number, unit)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("2021-03-04", None),
        ("2021-03-04T23:10:00+01:00", None),
        ("2021/3/4", "ja"),
        ("03/04/2021", "en-US"),
        ("04/03/2021", "en-GB"),
        ("04/03/2021", "fr"),
        ("4.3.2021", "de"),
        ("4. 3. 2021", "cs"),
        ("March 4, 2021", None),
        ("Mar. 4th, 2021", "en"),
        ("Thursday, 4 March 2021 at 9:30 pm", "en"),
        ("4-Mar-2021", "de"),
        ("March 4, 2021 (USA)", "en"),
        ("4. März 2021", "de"),
        ("4. März 2021", None),
        ("jeudi 4 mars 2021", "fr"),
        ("4 de marzo de 2021", "es"),
        ("4 de març de 2021", "ca"),
        ("4 марта 2021 г.", "ru"),
        ("2021. március 4.", "hu"),
        ("2021年3月4日", None),
        ("2021年3月4日(木)", "ja"),
        ("2021년 3월 4일", "ko"),
        ("٤ مارس ٢٠٢١", "ar"),
        ("4 मार्च 2021", "hi"),
        ("4 มีนาคม 2564", "th"),
        ("4 tháng 3, 2021", "vi"),
    ],
)
def test_the_fourth_of_march(text, language):
    assert read_typed(text, language) == Typed(date=date(2021, 3, 4))


@pytest.mark.parametrize("text", ["25/12/2020", "12/25/2020", "25.12.2020"])
def test_a_day_past_twelve_settles_the_order(text):
    assert read_typed(text, None).date == date(2020, 12, 25)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("01/02/2024", None),
        ("01/02/2024", "en"),
        ("01/02/24", "en-US"),
        ("31 February 2024", "en"),
        ("March 2021", "en"),
        ("5 May", "en"),
        ("Apr 3, 1998 to Apr 24, 1999", "en"),
        ("Updated 4 March 2021", "en"),
        ("1402/05/12", "fa"),
        ("1.234", None),
        ("1,234", "zz"),
        ("4,5", "en"),
        ("1.2.3", "de"),
        ("9780306406157", "en"),
        ("978-0-306-40615-7", "en"),
        ("030640615X", "en"),
        ("(555) 010-4477", "en"),
        ("555.010.4477", "en"),
        ("+44 20 7946 0958", "en"),
        ("+15550104477", "en"),
        ("612 345 678", "pl"),
        ("01234", "de"),
        ("192.168.100.200", "de"),
        ("10-12", "en"),
        ("8.5/10", "en"),
        ("6 ft 2 in", "en"),
        ("12:30", "en"),
        ("10 am", "en"),
        ("3rd", "en"),
        ("1990s", "en"),
        ("2010年", "ja"),
        ("4K", "en"),
        ("221B", "en"),
        ("PG-13", "en"),
        ("A4", "en"),
        ("10115 Berlin", "de"),
        ("12 Monkeys", "en"),
        ("12 Harbour Street", "en"),
        ("No digits at all", "en"),
        ("", None),
    ],
)
def test_ambiguous_values_and_identifiers_have_no_reading(text, language):
    assert read_typed(text, language) == Typed()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.text("0123456789٣²½ .,٫'-+/$%()mM年万", max_size=14) | st.text(max_size=20),
    st.sampled_from([None, "en", "de", "ja", "ar", "", "-", "../x", "x-default", "en,fr"]),
)
def test_any_text_is_a_number_a_date_or_neither(text, language):
    typed = read_typed(text, language)
    assert typed.number is None or typed.date is None
    assert typed.unit is None or typed.number is not None
