"""QTI 1.2, packed as Canvas imports it: a manifest, the assessment and Canvas's own file of quiz settings."""

import hashlib
import io
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from race4qg_hf.quiz.exports import markup, wording
from race4qg_hf.quiz.exports.markup import add
from race4qg_hf.quiz.schema import Item, Quiz

MAX_STEM_PASSAGE_WORDS = 1500
_TYPES = {
    "mcq": "multiple_choice_question",
    "open": "essay_question",
    "true_false": "true_false_question",
    "cloze": "short_answer_question",
}
_RESPONSE = "response1"
_FEEDBACK = "general_fb"


def render(quiz: Quiz, notes: list[str]) -> bytes:
    # Each quiz has its own identifier, so that an importer cannot take it for a new version of another.
    identifier = "quiz_" + hashlib.sha256(repr((quiz.title, quiz.passage, quiz.items)).encode()).hexdigest()[:24]
    # New Quizzes drops text-only items, so the passage goes in each stem, unless it would bury the question.
    description, preface = markup.paragraph(wording.INSTRUCTION), markup.passage(quiz)
    if len(quiz.passage.split()) > MAX_STEM_PASSAGE_WORDS:
        description, preface = description + preface, ""
        notes.append(
            f"The passage has over {MAX_STEM_PASSAGE_WORDS:,} words, so it is in the quiz's instructions "
            "instead of in each question; check that pupils can see it."
        )
    assessment_path, settings_path = f"{identifier}/{identifier}.xml", f"{identifier}/assessment_meta.xml"
    documents = {
        "imsmanifest.xml": _manifest(identifier, assessment_path, settings_path),
        settings_path: _settings(quiz, identifier, description),
        assessment_path: _assessment(quiz, identifier, preface),
    }
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for path, root in documents.items():
            archive.writestr(ZipInfo(path), markup.to_xml(root), ZIP_DEFLATED)
    return content.getvalue()


def _manifest(identifier: str, assessment_path: str, settings_path: str) -> Element:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    root = Element("manifest", identifier=f"{identifier}_manifest", xmlns=namespace)
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    assessment = add(resources, "resource", identifier=identifier, type="imsqti_xmlv1p2")
    add(assessment, "file", href=assessment_path)
    add(assessment, "dependency", identifierref=f"{identifier}_settings")
    kind = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    settings = add(resources, "resource", identifier=f"{identifier}_settings", type=kind, href=settings_path)
    add(settings, "file", href=settings_path)
    return root


def _settings(quiz: Quiz, identifier: str, description: str) -> Element:
    root = Element("quiz", identifier=identifier, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(root, "title", wording.title(quiz))
    add(root, "description", description)
    add(root, "shuffle_answers", "false")
    add(root, "quiz_type", "assignment")
    add(root, "points_possible", f"{len(quiz.items):.1f}")
    add(root, "show_correct_answers", "true")
    add(root, "allowed_attempts", "1")
    add(root, "available", "false")
    return root


def _assessment(quiz: Quiz, identifier: str, preface: str) -> Element:
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    assessment = add(root, "assessment", ident=identifier, title=wording.title(quiz))
    _add_fields(add(assessment, "qtimetadata"), cc_maxattempts="1")
    section = add(assessment, "section", ident="root_section")
    for number, item in enumerate(quiz.items, 1):
        _fill_item(add(section, "item", ident=f"{identifier}_{number}", title=f"Question {number}"), item, preface)
    return root


def _fill_item(element: Element, item: Item, preface: str) -> None:
    identifier = element.attrib["ident"]
    labels = {choice: f"{identifier}_{index}" for index, choice in enumerate(wording.choices(item), 1)}
    _add_fields(
        add(element, "itemmetadata/qtimetadata"),
        question_type=_TYPES[item.type],
        points_possible="1",
        original_answer_ids=",".join(labels.values()),
        assessment_question_identifierref=f"{identifier}_bank",
    )
    presentation = add(element, "presentation")
    _add_html(presentation, (f"{preface}<hr>" if preface else "") + markup.paragraph(item.question))
    response = add(presentation, "response_lid" if labels else "response_str", ident=_RESPONSE, rcardinality="Single")
    if labels:
        listing = add(response, "render_choice")
        for choice, label in labels.items():
            _add_html(add(listing, "response_label", ident=label), markup.paragraph(choice))
    else:
        add(response, "render_fib/response_label", ident="answer1", rshuffle="No")
    _add_marking(element, item, labels)
    _add_html(add(add(element, "itemfeedback", ident=_FEEDBACK), "flow_mat"), markup.feedback(item))


def _add_marking(element: Element, item: Item, labels: dict[str, str]) -> None:
    marking = add(element, "resprocessing")
    add(marking, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    if item.type == "open":
        add(add(marking, "respcondition", **{"continue": "No"}), "conditionvar/other")
    always = add(marking, "respcondition", **{"continue": "Yes"})
    add(always, "conditionvar/other")
    add(always, "displayfeedback", feedbacktype="Response", linkrefid=_FEEDBACK)
    if item.type == "open":
        return
    rule = add(marking, "respcondition", **{"continue": "No"})
    condition = add(rule, "conditionvar")
    for accepted in [labels[item.answer]] if labels else wording.typed_answers(item):
        add(condition, "varequal", accepted, respident=_RESPONSE)
    add(rule, "setvar", "100", action="Set", varname="SCORE")


def _add_fields(metadata: Element, **fields: str) -> None:
    for label, entry in fields.items():
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)


def _add_html(parent: Element, html: str) -> None:
    add(parent, "material/mattext", html, texttype="text/html")
