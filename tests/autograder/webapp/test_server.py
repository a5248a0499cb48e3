"""The marking server, as any client meets it."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil

from tests.helpers import run, totals
from tests.word_class import QUESTION, marking_server, resubmit

ANSWER = f"/answer?item={QUESTION}&id=moodle-1&key=any&go="


def ask(server, path, body=None, token=None, **headers):
    connection = HTTPConnection(urlsplit(server.base).netloc)
    token = server.token if token is None else token
    path += f"{'&' if '?' in path else '?'}token={token}"
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    with connection.getresponse() as reply:
        status, text = reply.status, reply.read().decode()
    connection.close()
    return status, text


def test_only_the_token_and_our_own_page_get_in_and_bad_requests_say_why(word_course):
    with marking_server(word_course) as server:
        listening = psutil.Process(server.pid).net_connections()
        assert [socket.laddr.ip for socket in listening] == ["127.0.0.1"]
        state = json.loads(ask(server, ANSWER)[1])
        new = {"key": state["key"], "stamp": state["stamp"], "mark": {"items": ["correct"]}}
        change = {
            "who": "Pat",
            "item": QUESTION,
            "rubric_stamp": state["rubric_stamp"],
            "marks": [new],
        }
        strangers = [
            *({"token": token} for token in ("", "wrong", "%C3%A9")),
            *({"Origin": origin} for origin in ("null", "http://127.0.0.1:1", "https://a.example")),
            {"Host": "a.example"},
            {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "script"},
        ]
        requests = [
            ("/",),
            (ANSWER,),
            ("/student?id=moodle-1",),
            ("/code?id=moodle-1",),
            ("/feedback?id=moodle-1",),
            ("/scripts/panel.js",),
            ("/marks", change),
        ]
        assert {ask(server, *request, **how)[0] for request in requests for how in strangers} == {
            403
        }
        assert totals(word_course)["moodle-1"] == "needs_marking"

        for wrong, status, message in [
            ({"item": "q_other"}, 404, "no such task"),
            ({"who": " "}, 400, "who: "),
            ({"rubric_stamp": "old"}, 409, "changed the rubric"),
            ({"marks": [new | {"mark": {"typed": -1}}]}, 400, "from 0 to 2"),
            ({"item": "counting", "marks": [new | {"mark": {"typed": 1}}]}, 400, "Give a reason"),
            ({"marks": [new | {"key": "nobody"}]}, 404, "No graded work"),
        ]:
            reply = ask(server, "/marks", change | wrong)
            assert reply[0] == status and message in reply[1]
        assert ask(server, f"/files/{state['key']}/..%2F..%2Fsecret_seed")[0] == 404
        assert {ask(server, *r, Origin=server.base.rstrip("/"))[0] for r in requests} == {200}
        assert totals(word_course)["moodle-1"] == 10

        resubmit(word_course, 1, answer="Another answer.")
        assert "This work is new" in json.loads(ask(server, ANSWER)[1])["problem"]
        run(word_course, "grade")
        state = json.loads(ask(server, ANSWER)[1])
        assert state["mark"]["waits"] and "Another answer." in state["html"]
        assert "Ann Lee" not in ask(server, "/", Cookie="scenelab-names=hidden")[1]
