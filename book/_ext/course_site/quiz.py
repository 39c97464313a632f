"""Questions that answer back.

An author writes an admonition of class `quiz` that ends in a list of choices, each with its reply
nested under it. It becomes lettered choices above folded replies, which need no script; quiz.js
then makes each choice a button.
"""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from autograder.plain_notebook import REPLIES


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", arrange_quizzes)
    app.add_js_file("quiz.js", loading_method="defer")
    app.add_css_file("quiz.css", priority=900)


def arrange_quizzes(app: Sphinx, tree: nodes.document) -> None:
    for box in list(tree.findall(nodes.admonition)):
        if "quiz" in box["classes"]:
            try:
                _arrange(box)
            except ValueError as problem:
                raise SphinxError(f"{app.env.docname}: “{box[0].astext()}” {problem}.") from None


def _arrange(box: nodes.admonition) -> None:
    written = box[-1]
    if not isinstance(written, nodes.bullet_list) or len(written) < 2:
        raise ValueError("must end in a list of at least two choices")
    pairs = [_choice_and_reply(item) for item in written.children]
    right = sum(_is_right(reply) for _, reply in pairs)
    if right != 1:
        raise ValueError(f"needs exactly one reply that starts with “Yes.”, and has {right}")

    choices = nodes.enumerated_list(enumtype="upperalpha", classes=["quiz-choices"])
    replies = nodes.enumerated_list(enumtype="upperalpha", classes=["quiz-replies"])
    for choice, reply in pairs:
        choices += nodes.list_item("", choice)
        reply["classes"].append("quiz-right" if _is_right(reply) else "quiz-wrong")
        replies += reply
    box.remove(written)
    box += [
        choices,
        nodes.raw("", f"<details><summary>{REPLIES}</summary>", format="html"),
        replies,
        nodes.raw("", "</details>", format="html"),
    ]


def _choice_and_reply(item: nodes.Node) -> tuple[nodes.paragraph, nodes.list_item]:
    match item.children:
        case [
            nodes.paragraph() as choice,
            nodes.bullet_list(children=[nodes.list_item() as reply]),
        ]:
            if not reply.astext().startswith(("Yes.", "No.")):
                raise ValueError(
                    f"must start its reply to “{choice.astext()}” with “Yes.” or “No.”"
                )
            return choice, reply
    raise ValueError("needs one paragraph for each choice, with one reply in a list under it")


def _is_right(reply: nodes.list_item) -> bool:
    return reply.astext().startswith("Yes.")
