-- The figures of a version's manifest.

SELECT
    (SELECT count(snapshot) FROM new_pages) AS pages,
    count(*) AS facts,
    (SELECT count(*) FROM delta WHERE change = 'added') AS added,
    (SELECT count(*) FROM delta WHERE change = 'retired') AS retired,
    to_hex(coalesce(bit_xor(md5_number(concat_ws(chr(31), id, subject, predicate, relation))), 0)) AS digest
FROM now_current;
