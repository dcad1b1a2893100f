import pytest

from ctxjev_core import local_relevance
from ctxjev_core._score.terms import terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("chargeCustomer retry_count", {"charg", "customer", "retry", "count"}),
        ("Please fix the DB, it is not OK", set()),
        ("HTTPServer 404 v2", {"httpserver", "404"}),
        ("charging charged charges charge", {"charg"}),
        ("thing string", {"thing", "str"}),
        ("used moved", {"used", "mov"}),
        ("boxes classes patches tables", {"box", "class", "patch", "tabl"}),
        ("bus bugs class", {"bus", "bug", "class"}),
        ("code cache", {"code", "cach"}),
        ("Größe ошибка", {"größ", "ошибка"}),
        ("決済のリトライ", {"決済", "リト", "トラ", "ライ"}),
        ("円をretryする", {"retry"}),
        ("サーバー 결제오류", {"サー", "ーバ", "バー", "결제", "제오", "오류"}),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_relevance_is_the_share_of_the_goals_distinct_terms():
    goal = "Fix the double charge on checkout retry, retry"

    assert local_relevance(goal, "chargeCard() is charging twice in checkout") == 2 / 4


def test_a_goal_without_terms_matches_nothing():
    assert local_relevance("fix it", "fix it") == 0
