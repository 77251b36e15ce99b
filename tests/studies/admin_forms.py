"""Sending an admin form back as a browser would, with some fields changed."""

from html.parser import HTMLParser


class FormReader(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.values, self.select, self.textarea = {}, None, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name, value = attributes.get("name"), attributes.get("value") or ""
        if tag == "input" and name:
            is_box = attributes.get("type") in ("checkbox", "radio")
            if not is_box or "checked" in attributes:
                self.values.setdefault(name, []).append(value or ("on" if is_box else ""))
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select and ("selected" in attributes or self.select not in self.values):
            self.values[self.select] = [value]
        elif tag == "textarea":
            self.textarea, self.values[name] = name, [""]

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag == "textarea":
            self.textarea = None


def save(client, url, changes=None):
    return client.post(url, FormReader(client.get(url).text).values | (changes or {}))
