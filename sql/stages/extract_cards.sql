-- Drops the cards in `copied_items`.

INSERT INTO second_copies SELECT DISTINCT page, subject FROM facts SEMI JOIN copied_items USING (page, item);

DELETE FROM facts USING copied_items WHERE facts.page = copied_items.page AND facts.item = copied_items.item;

UPDATE pages
SET lacks_cards = true, kind = if(page IN (SELECT page FROM facts), kind, 'other')
WHERE page IN (SELECT page FROM copied_items);
