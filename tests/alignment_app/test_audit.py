from collections import Counter

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from alignment_app.queries.audits import sample_of, tally
from alignment_app.queries.cases import open_links
from alignment_app.queries.decisions import standing, standing_links
from alignment_app.services import audits
from alignment_app.services.decisions import Conflict, decide, undo
from alignment_app.services.members import set_role
from reasoning.errors import KgalignError
from reasoning.links import Status


@pytest.fixture
def audit(run, alignment, admin):
    return audits.start_audit(alignment, admin, 0.5, 1, 5)


def judge_all(audit, user, *verdicts):
    for place, verdict in enumerate(verdicts, 1):
        audits.judge(audit, user, place, verdict)


def kinds(alignment):
    return Counter(standing(alignment).values_list("kind", flat=True))


def test_the_band_is_accepted_and_undone_as_one_act(audit, alignment, admin):
    judge_all(audit, admin, "right", "right", "right", "right", "wrong")
    batch = audits.accept(audit, admin)
    assert audits.accept(audit, admin) == batch
    assert kinds(alignment) == {"seed": 12, "confirmed": 4, "rejected": 1, "audited": audit.population - 5}
    assert "1 of 5 sampled links were wrong, so at most 65.8%" in batch.title
    assert {link.decided for link in standing_links(alignment, [Status.AUDITED])} == {"by audit"}
    audits.undo_acceptance(audit, admin)
    assert kinds(alignment) == {"seed": 12, "confirmed": 4, "rejected": 1}


def test_there_is_no_bound_and_no_accepting_until_the_whole_sample_is_judged(audit, admin):
    judge_all(audit, admin, *["right"] * 4)
    assert tally(audit).bound is None
    with pytest.raises(Conflict, match="yet to be judged"):
        audits.accept(audit, admin)


def test_a_skip_and_a_confirmation_undone_elsewhere_count_against(audit, admin):
    judge_all(audit, admin, "right", "skipped", "right")
    undo(sample_of(audit)[0].decision, admin)
    assert tally(audit).errors == 2


def test_a_repeated_verdict_is_one_and_a_different_one_is_a_conflict(audit, alignment, admin):
    judge_all(audit, admin, "right")
    judge_all(audit, admin, "right")
    with pytest.raises(Conflict):
        judge_all(audit, admin, "wrong")
    assert kinds(alignment)["confirmed"] == 1
    audits.take_back(audit, admin, 1)
    assert (tally(audit).judged, kinds(alignment)["confirmed"]) == (0, 0)


def test_accepting_overwrites_no_decision_made_meanwhile(audit, run, alignment, admin):
    judge_all(audit, admin, *["right"] * 5)
    banded = set(audit.links.filter(place=None).values_list("source", flat=True))
    ids = set(alignment.source.entities.filter(number__in=banded).values_list("identifier", flat=True))
    link = next(link for link in open_links(run) if link.source_id in ids)
    decide(alignment, admin, "rejected", link.source_id, link.target_id)
    assert audits.accept(audit, admin).recorded == audit.population - 6
    assert standing(alignment).get(source_identifier=link.source_id).kind == "rejected"


def test_an_audit_is_no_way_round_double_review(audit, alignment, admin):
    judge_all(audit, admin, *["right"] * 5)
    alignment.double_review = True
    alignment.save()
    curator = set_role(alignment, User.objects.create(username="cy"), "curator").user
    with pytest.raises(KgalignError, match="only an admin"):
        audits.accept(audit, curator)
    assert audits.accept(audit, admin).recorded == audit.population - 5


def test_the_judge_sees_no_score(admin_client, audit, alignment):
    page = admin_client.get(reverse("audit_detail", args=[alignment.pk, audit.pk])).text
    assert "Link 1 of 5" in page
    assert "%" not in page[page.index('id="audit"') :]


def test_an_empty_band_is_refused(run, alignment, admin):
    with pytest.raises(KgalignError, match="No undecided link"):
        audits.start_audit(alignment, admin, 0.5, 0.5, 5)
