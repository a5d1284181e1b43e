"""Has a site's `reviewer` answer the parts of its sheet that nobody has answered yet."""

from collections.abc import Iterator, Mapping

from openceres._wording import count
from openceres.page.text import label_key
from openceres.pipeline.review.answers import BadAnswerError
from openceres.pipeline.review.chat import Reply, ReviewerError, ask
from openceres.pipeline.review.parts import Answer, Part
from openceres.pipeline.review.session import Outcome, Review, summary_of
from openceres.pipeline.review.sheet import Sheet
from openceres.pipeline.run import Run
from openceres.pipeline.teaching import Tutor
from openceres.site.corrections import correcting, sections_of
from openceres.site.reviewed import Reviewed, read_reviewed, write_reviewed
from openceres.site.settings import Reviewer, Site
from openceres.store.actions import record_action

# So many fit into a context of 8,000 tokens.
_PARTS_PER_QUESTION = 30
_SURE = 0.9


def consult(run: Run, reviewer: Reviewer) -> list[str]:
    """The run goes on with the answers. Where there are none, the next run asks again. Gives the notices."""
    name, model = run.site.name, run.model()
    reviewed = read_reviewed(run.store, name)
    if reviewed.learned == (learned := model.id if model else ""):
        return []
    with run.read("crawl") as crawled:
        run.view_base(crawled)
        review = Review(Tutor(run, crawled), run.site)
        try:
            replies = list(_replies(reviewer, review.sheet, set(reviewed.asked)))
            answers = {part: answer for reply in replies for part, answer in reply.answers.items()}
            _require_sense(answers)
        except ReviewerError as error:
            return [f"The reviewer was not heard, as {error}. Earlier corrections stand, and the next run asks again."]
        outcome = _carried_out(review, answers)
    # A person may have corrected the site while the model was answering.
    with correcting(run.store, name):
        reviewed = read_reviewed(run.store, name)
        reviewed.asked += [part.digest for part in answers]
        write_reviewed(run.store, name, _with_news(reviewed, learned, run.site, outcome.site))
    if not answers:
        return []
    run.site = outcome.site
    run.record.settings |= sections_of(outcome.site)
    run.record.save(run.store)
    record_action(run.store, name, reviewer.model, summary_of(outcome))
    tokens = count(sum(reply.tokens for reply in replies), "token")
    return [f"{reviewer.model} was asked about {count(len(answers), 'part')}, in {tokens}. {summary_of(outcome)}."]


def _replies(reviewer: Reviewer, sheet: Sheet, asked: set[str]) -> Iterator[Reply]:
    for own in sheet.types:
        unsettled = (part for part in own.parts if not (part.is_corrected or part.digest in asked))
        new = [part for part in unsettled if part.kind != "subject" and not part.is_folded and _stands_alone(part)]
        for start in range(0, len(new), _PARTS_PER_QUESTION):
            yield ask(reviewer, own, new[start : start + _PARTS_PER_QUESTION])


def _stands_alone(part: Part) -> bool:
    """A group is answered through its members, where those are listed."""
    return all(member.is_folded for member in part.members)


def _require_sense(answers: Mapping[Part, Answer]) -> None:
    """Records are left aside, as a page's only group of them may well be about other things."""
    for holder in ("topic", "items"):
        sure = [answer for part, answer in answers.items() if part.of == holder and part.confidence >= _SURE]
        if len(sure) > 1 and 2 * sum(answer.verdict == "drop" for answer in sure) > len(sure):
            raise ReviewerError("it would drop most of the fields that are beyond doubt")


def _carried_out(review: Review, given: Mapping[Part, Answer]) -> Outcome:
    """Without the answers that cannot be, and the names that another field has."""
    answers = {
        part: answer
        for part, answer in given.items()
        if part.label or part.facts or answer.name or answer.verdict == "drop"
    }
    taken = [label_key(part.name) for part in review.sheet.parts.values() if part.kind == "field"]
    for part, answer in list(answers.items()):
        if answer.name and label_key(answer.name) in taken:
            answers[part] = Answer(part.verdict)
        taken += [label_key(answer.name)] if answer.name else []
    while True:
        try:
            return review.tried(answers)
        except BadAnswerError as error:
            faulty = [part for part in answers if error.part in (part, *part.members)]
            answers = {part: answer for part, answer in answers.items() if faulty and part not in faulty}


def _with_news(reviewed: Reviewed, learned: str, before: Site, after: Site) -> Reviewed:
    fields = sections_of(after).get("fields", {})
    reviewed.learned = learned
    reviewed.fields |= {name: fields[name] for name in fields if before.fields.get(name) != after.fields[name]}
    reviewed.drop += [rule for rule in after.predicates.drop if rule not in before.predicates.drop]
    reviewed.names += [rule for rule in after.predicates.names if rule not in before.predicates.names]
    reviewed.rename |= dict(after.predicates.rename.items() - before.predicates.rename.items())
    return reviewed
