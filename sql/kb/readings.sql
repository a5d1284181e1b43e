-- How two values are compared, whatever their spelling and unit.
-- Analysts' DuckDB 1.4 cannot run a stored `if`, so the KB's views and macros use CASE.

-- Spaces, punctuation and symbols but the plus, which tells models apart. \pL would take 6 ms to compile at each use.
CREATE MACRO separators() AS
'\x00-*,-/:-@\[-`{-¿×™\x{2000}-\x{206f}\x{2190}-\x{2bff}\x{3000}-\x{3003}\x{3008}-\x{301f}・！-／：-＠،';

-- Without case and accents. `strip_accents` also removes the marks that make other letters in Indic scripts, Thai and
-- kana, and turns й into и, so it is given only Latin, Greek, Hebrew, Arabic and ё.
CREATE MACRO accented() AS '\x00-\x{3ff}ё\x{590}-\x{6ff}\x{1e00}-\x{1fff}';
CREATE MACRO folded(text) AS CASE
    WHEN strlen(text) = length(text) THEN lower(text)
    ELSE array_to_string([
        CASE WHEN regexp_matches(run, '^[' || accented() || ']') THEN strip_accents(run) ELSE run END
        FOR run IN regexp_extract_all(nfc_normalize(lower(text)), '[' || accented() || ']+|[^' || accented() || ']+')
    ], '')
END;

CREATE MACRO words_of(text) AS regexp_extract_all(folded(text), '[^\d' || separators() || ']+|\d+');
CREATE MACRO text_key(text) AS
coalesce(nullif(regexp_replace(folded(text), '[' || separators() || ']+', '', 'g'), ''), text);
CREATE MACRO given_name_first(name) AS regexp_replace(name, '^([^\d ,]+), ([^\d,(]+)$', '\2 \1');
-- Equal for Genre, Genres and genre(s), but not for FG and FG%.
CREATE MACRO label_stem(label) AS
regexp_replace(text_key(label), '(...)s$', '\1') || regexp_replace(label, '[^%#]+', '', 'g');

-- Money is never converted, so each currency is a measure. Units of several sizes, such as a ton, are left out.
CREATE VIEW known_units AS
SELECT unnest(string_split(spellings, ',')) AS spelling, measure, size::DOUBLE AS size
FROM (VALUES
    ('mass', 0.001, 'mg,мг'), ('mass', 1, 'g,gr,gram,grams,gramm,grammes,г,гр,克'),
    ('mass', 1000, 'kg,kgs,kilo,kilos,kilogram,kilograms,kilogramm,кг,千克,公斤'), ('mass', 1e6, 't,tonne,tonnes,т'),
    ('mass', 28.349523125, 'oz,ounce,ounces'), ('mass', 453.59237, 'lb,lbs,pound,pounds'),
    ('length', 0.001, 'mm,millimeters,millimetres,мм,毫米'), ('length', 0.01, 'cm,centimeters,centimetres,см,厘米'),
    ('length', 1, 'm,meter,meters,metre,metres,mètres,metros,м,米'), ('length', 1000, 'km,kilometers,kilometres,км,公里'),
    ('length', 0.0254, 'in,inch,inches,",'''',″,”,zoll,pouces,pulgadas'), ('length', 0.3048, 'ft,foot,feet'),
    ('length', 0.9144, 'yd,yards'), ('length', 1609.344, 'mi,mile,miles'),
    ('area', 1, 'm²,m2,sq m,sqm,qm,м²,㎡'), ('area', 1e4, 'ha,hectares,га'), ('area', 1e6, 'km²,km2,sq km,км²'),
    ('area', 0.09290304, 'ft²,sq ft,sqft,square feet'), ('area', 4046.8564224, 'acre,acres'),
    ('area', 2589988.110336, 'mi²,sq mi,square miles'),
    ('volume', 0.001, 'ml,cc,cm³,cm3,мл'), ('volume', 0.01, 'cl'), ('volume', 0.1, 'dl'),
    ('volume', 1, 'l,liter,liters,litre,litres,litros,л'), ('volume', 1000, 'm³,m3'),
    ('time', 1, 's,sec,secs,second,seconds,сек,秒'), ('time', 60, 'min,mins,minute,minutes,minuten,minutos,мин,分,分钟,분'),
    ('time', 3600, 'h,hr,hrs,hour,hours,std,stunden,heures,horas,ч,時間,小时'), ('time', 86400, 'day,days,tage,jours,días'),
    ('speed', 1, 'km/h,kmh,kph,км/ч'), ('speed', 1.609344, 'mph'), ('speed', 3.6, 'm/s'),
    ('power', 1, 'w,watt,watts,вт'), ('power', 1000, 'kw,квт'), ('power', 745.699872, 'hp,bhp'),
    ('power', 735.49875, 'ps'),
    ('data', 1e3, 'kb,кб'), ('data', 1e6, 'mb,мб'), ('data', 1e9, 'gb,гб'), ('data', 1e12, 'tb,тб'),
    ('bits', 1e3, 'kbit'), ('bits', 1e6, 'mbit'), ('bits', 1e9, 'gbit'), ('bits', 1e12, 'tbit'),
    ('frequency', 1, 'hz,гц'), ('frequency', 1e3, 'khz'), ('frequency', 1e6, 'mhz,мгц'), ('frequency', 1e9, 'ghz,ггц'),
    ('$', 1, '$'), ('USD', 1, 'usd,us$'), ('EUR', 1, '€,eur,euro,euros'), ('GBP', 1, '£,gbp'), ('RUB', 1, '₽,rub,руб'),
    ('JPY', 1, '円,jpy'), ('PLN', 1, 'zł,pln'), ('CZK', 1, 'kč,czk'), ('BRL', 1, 'r$,brl'), ('INR', 1, '₹,inr')
) AS units(measure, size, spellings);

-- Case tells bits from bytes and milli from mega. The m of "1h 30m" is no metre.
CREATE MACRO unit_spelling(unit, object) AS CASE
    WHEN regexp_full_match(unit, '[KMGT]b') THEN lower(unit) || 'it'
    WHEN unit IN ('Mg', 'Mm', 'mHz') THEN NULL
    WHEN unit = 'm' AND object ILIKE '%h%m' THEN 'min'
    ELSE lower(unit)
END;

-- Adds `reading` to a table of facts. Its `amount` is in the unit that has size 1.
CREATE MACRO with_readings(facts) AS TABLE
SELECT
    given.*,
    {
        key: text_key(object), words: words_of(object), date: date, number: number, amount: number * coalesce(size, 1),
        measure: coalesce(measure, unit), size: size
    } AS reading
FROM query_table(facts) AS given
LEFT JOIN known_units ON spelling = unit_spelling(unit, object);

CREATE MACRO holds_words(long, short) AS
len(long.words) <= 12 AND (len(short.words) > 1 OR length(short.key) > 3) AND list_has_all(long.words, short.words);

CREATE MACRO equal_if(condition) AS CASE WHEN condition THEN 'equal' ELSE 'different' END;

-- `equal`, `alike` (one text has all the words of the other) or `different`. Null for measures that cannot be compared.
CREATE MACRO likeness(a, b) AS CASE
    WHEN a.date IS NOT NULL AND b.date IS NOT NULL THEN equal_if(a.date = b.date)
    WHEN a.number IS NOT NULL AND b.number IS NOT NULL THEN CASE
        WHEN a.size IS NULL OR b.size IS NULL THEN equal_if(a.number = b.number)
        WHEN replace(a.measure, 'USD', '$') <> replace(b.measure, 'USD', '$') THEN NULL
        WHEN a.size = b.size THEN equal_if(a.number = b.number)
        -- A converted value was rounded.
        ELSE equal_if(abs(a.amount - b.amount) <= 0.015 * greatest(abs(a.amount), abs(b.amount)))
    END
    WHEN a.key = b.key THEN 'equal'
    WHEN holds_words(a, b) OR holds_words(b, a) THEN 'alike'
    ELSE 'different'
END;
