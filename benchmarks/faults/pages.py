"""What a bot does on each page of the study."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.faults.bots import Bot, Json

# As in live.js.
SILENCE_SECONDS = 25
OFFERS_A_ROUND, LINES_A_ROOM = 3, 3
BEST_FOR_ALL = {"place": "park"}


def take_study(bot: Bot, link: str) -> None:
    page = bot.insist("GET", link)
    home, rounds = page.url.path, 0
    while not (code := re.search(r'id="completion-code">(\w+)<', page.text)):
        path, turn = page.url.path, re.search(r'name="turn" value="([^"]+)"', page.text)
        bot.doing = f"at {path} {turn[1] if turn else ''}"
        if path.startswith("/desk/"):
            Desk(bot, path.split("/")[2]).negotiate(meets_agent=not rounds)
            page, rounds = bot.insist("GET", home), rounds + 1
        elif path.startswith("/rooms/"):
            Room(bot, path).talk()
            page = bot.insist("GET", home)
        elif waiting := re.search(r'"refresh": "([^"]+/waiting/[^"]+)"', page.text):
            page = bot.insist("GET", Wait(bot, waiting[1]).onward())
        elif turn:
            bot.pause(bot.rng.uniform(0.1, 0.5))
            answer, has_question = f"{bot.name} was here", 'name="q1"' in page.text
            page = bot.insist("POST", home, data={"turn": turn[1], "consent": "yes", "q1": answer})
            if has_question:
                bot.told.answer_saved = answer
        else:
            raise RuntimeError(f"{path} leads nowhere: {re.findall('<h1>(.*?)</h1>', page.text)}")
    bot.told.completion_code = code[1]


class LivePage:
    """Like live.js, it reads the state on loading and reconnecting, and otherwise trusts the socket."""

    # The list in the state that events add to.
    items = ""

    def __init__(self, bot: Bot, state_path: str) -> None:
        self.bot, self.state_path = bot, state_path
        self.reconnect()

    def note_shown(self, item: Json) -> None:
        """`item` is not yet in the state, if it came by the socket for the first time."""

    def note_event(self, kind: str) -> None:
        pass

    def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self.listen()

    def listen(self) -> None:
        self.bot.pause(0)
        if self.bot.socket is None or time.monotonic() - self.heard_at > SILENCE_SECONDS:
            self.bot.pause(0.5)
            self.reconnect()
            return
        try:
            frame = json.loads(self.bot.socket.recv(1))
        except TimeoutError:
            return
        except WebSocketException:
            self.hang_up()
            return
        self.heard_at = time.monotonic()
        fresh = [event for event in frame["events"] if event["number"] > self.cursor]
        self.cursor = max(self.cursor, frame["cursor"])
        for event in fresh:
            self.state.update(event["data"].get("set", {}))
            if item := event["data"].get("add", {}).get(self.items):
                self.note_shown(item)
                if all(known["id"] != item["id"] for known in self.state[self.items]):
                    self.state[self.items].append(item)
        for event in fresh:
            self.note_event(event["kind"])

    def reconnect(self) -> None:
        self.hang_up()
        page = self.bot.insist("GET", self.state_path).raise_for_status().json()
        self.state: Json = page["state"]
        self.cursor: int = page["cursor"]
        for item in self.state.get(self.items, ()):
            self.note_shown(item)
        origin = self.bot.line.any_url()
        cookies = "; ".join(f"{name}={value}" for name, value in self.bot.http.cookies.items())
        with suppress(OSError, WebSocketException):
            self.bot.socket = connect(
                f"{origin.replace('http', 'ws')}{page['socket']}?after={self.cursor}",
                additional_headers={"Cookie": cookies, "Origin": origin},
                proxy=None,
                ping_interval=None,
                close_timeout=0.2,
            )
        self.heard_at = time.monotonic()

    def hang_up(self) -> None:
        if connection := self.bot.socket:
            self.bot.socket = None
            connection.close()


class Wait(LivePage):
    """The lobby, and the wait until a group is ready."""

    def onward(self) -> str:
        self.wait_until(lambda: self.state["go"])
        self.hang_up()
        return str(self.state["go"])

    def note_event(self, kind: str) -> None:
        if kind == "begun":
            self.reconnect()


class Desk(LivePage):
    items = "moves"

    def __init__(self, bot: Bot, session: str) -> None:
        self.session, self.path = session, f"/desk/{session}/"
        super().__init__(bot, f"{self.path}state/")

    @property
    def round(self) -> Json:
        return dict(self.state["round"])

    def negotiate(self, *, meets_agent: bool) -> None:
        bot, move = self.bot, None
        self.await_turn(0)
        while self.round["status"] == "running":
            if move and bot.rng.random() < 0.3:
                # The last request arrives once more, as after a retry by a proxy.
                self.send(move)
            if bot.rng.random() < 0.6:
                bot.write(f"{self.path}assistant/chat/", bot.told.chats_acknowledged)
            bot.pause(bot.rng.uniform(0.1, 0.6))
            made = self.round["moves_made"]
            if "say" in self.round.get("may", ()) and bot.rng.random() < 0.5:
                self.send({"seen": made, "kind": "say", "message": bot.unique_text()})
            move = self.next_move()
            bot.doing = f"making move {made + 1} of {self.session}"
            number, sent_at = self.send(move), time.monotonic()
            bot.doing = f"waiting after move {made + 1} of {self.session}"
            self.await_turn(number or made + 1)
            if meets_agent and number and self.round["moves_made"] > number:
                bot.told.exchanges.append((sent_at, time.monotonic()))
        bot.told.endings[self.session] = self.round["status"]
        self.hang_up()

    def await_turn(self, after: int) -> None:
        self.wait_until(
            lambda: (
                self.round["status"] != "running"
                or (self.round["moves_made"] >= after and self.round["my_turn"])
            )
        )

    def next_move(self) -> Json:
        move = {"seen": self.round["moves_made"], "message": self.bot.unique_text()}
        if sum(each["mine"] and each["kind"] == "offer" for each in self.state["moves"]) < OFFERS_A_ROUND:
            return move | {"kind": "offer", "offer": self.state["draft"]["offer"]}
        return move | {"kind": "accept" if "accept" in self.round.get("may", ["accept"]) else "end"}

    def send(self, move: Json) -> int | None:
        answer = self.bot.insist("POST", f"{self.path}move/", json=move).json()
        if answer["ok"]:
            acknowledged = (self.session, answer["number"], move["kind"], move.get("offer"), move["message"])
            self.bot.told.moves_acknowledged.append(acknowledged)
        return answer.get("number")

    def note_shown(self, item: Json) -> None:
        if item["id"] > len(self.state["moves"]) + 1:
            self.bot.told.gaps.append(f"move {item['id']} of {self.session}")
        self.bot.told.moves_shown.append(
            (self.session, item["id"], item["kind"], item["offer"], item["message"])
        )


class Room(LivePage):
    items = "messages"

    def __init__(self, bot: Bot, path: str) -> None:
        self.path = path
        super().__init__(bot, f"{path}state/")

    def talk(self) -> None:
        bot = self.bot
        for _ in range(LINES_A_ROOM):
            bot.pause(bot.rng.uniform(0.2, 1))
            bot.write(f"{self.path}say/", bot.told.lines_acknowledged)
            self.listen()
        # The first to get here tables it, and for the second that counts as a vote.
        bot.insist("POST", f"{self.path}table/", json={"package": BEST_FOR_ALL, "key": bot.unique_text()})
        self.wait_until(lambda: self.state["result"])
        bot.told.endings[self.path.split("/")[2]] = self.state["result"]["reason"]
        self.hang_up()

    def note_shown(self, item: Json) -> None:
        self.bot.told.lines_shown.append((item["id"], item["text"]))
