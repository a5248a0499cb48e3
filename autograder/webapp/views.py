"""The pages, and the parts of them that are fetched."""

from collections import Counter, defaultdict
from importlib.resources import files

from markupsafe import Markup

from autograder.assignment.guides import model_answer
from autograder.course.history import history
from autograder.course.scorecard import Scorecard
from autograder.course.scorecards import read_scorecards
from autograder.course.verdicts import task_verdicts
from autograder.marking import rendering
from autograder.marking.code import StudentSources
from autograder.nbgrader.marks import waiting_marks
from autograder.webapp.desk import NotFound
from autograder.webapp.guard import Guarded
from scenelab.errors import ScenelabError

MAX_FILES = 30  # of one student's code, that are shown


class _View(Guarded):
    def question(self) -> str:
        if (name := self.get_argument("item")) not in self.desk.scheme.questions:
            raise NotFound("This assignment has no such question.")
        return name

    def student(self) -> str:
        if (student := self.get_argument("id", "", strip=False)) in self.desk.index.works:
            return student
        return self.desk.student(self.get_argument("key", ""))

    def scorecard(self) -> Scorecard:
        self.desk.refresh()
        return read_scorecards(self.desk.course, only=[self.student()])[0]


class Home(_View):
    def get(self) -> None:
        desk = self.desk
        desk.refresh()
        works = {student: work for student, work in desk.index.works.items() if not work.is_excused}
        by_item, by_student, tasks = Counter[str](), Counter[str](), defaultdict(list)
        questions = set(desk.scheme.questions)
        for student, item in waiting_marks(desk.gradebook, desk.scheme.id):
            if student in works and item in questions:
                by_item[item] += 1
                by_student[student] += 1
            elif student in works and item in desk.scheme.tasks:
                tasks[student].append(item)
        students = [
            (self.name_of(s), work.key, by_student[s], tasks[s]) for s, work in works.items()
        ]
        self.write(
            self.html("home.html", scheme=desk.scheme, waiting=by_item, students=sorted(students))
        )


class Question(_View):
    def get(self) -> None:
        self.desk.refresh()
        name = self.question()
        model = model_answer(self.desk.course.assignment, name, with_deductions=False)
        text = "\n\n".join(model or ())
        self.write(
            self.html(
                "question.html",
                item=name,
                question=self.desk.feedback.questions[name],
                model=Markup(rendering.from_markdown(text, lambda _: None)) if text else "",
            )
        )


class Answer(_View):
    """`go` is "next", "previous" or "unmarked", from the student with this key."""

    def get(self) -> None:
        desk, question, tab = self.desk, self.question(), self.get_argument("tab", "")
        student = self.student() if self.get_argument("key", "") else None
        is_last = False
        if where := self.get_argument("go", "" if student else "unmarked"):
            found = desk.step(question, student, where, tab)
            student = found or student or desk.step(question, None, "next", tab)
            is_last = found is None
        if student is None:
            raise NotFound(f"Nobody has been graded yet. Run {desk.course.command('grade')}.")
        submission = desk.course.submission(student)
        state = desk.answer_state(question, student, submission)
        state["others"] = desk.claim(tab, self.get_argument("who", ""), question, student)
        state["is_last"] = is_last
        if not self.get_argument("brief", ""):
            answers, notebook = (
                desk.answers_of(student, submission),
                desk.scheme.notebook_of[question],
            )
            state["html"] = self.html(
                "answer.html",
                name=self.name_of(student),
                key=state["key"],
                answer=answers.answer(question, notebook),
                figures=answers.figures(question, notebook),
                elsewhere=answers.elsewhere(),
                has_prose=answers.added.has_prose,
            )
        self.write(state)


class Alike(_View):
    def get(self) -> None:
        self.desk.refresh()
        wordings = self.desk.alike(self.question(), self.student())
        self.write({"html": self.html("alike.html", wordings=wordings)})


class Student(_View):
    def get(self) -> None:
        card, desk = self.scorecard(), self.desk
        submission = desk.course.submission(card.id)
        sources = StudentSources(submission.code, desk.course.assignment)
        verdicts = task_verdicts(desk.course.assignment, card)
        self.write(
            self.html(
                "student.html",
                s=card,
                name=self.name_of(card.id),
                key=desk.index.works[card.id].key,
                scheme=desk.scheme,
                verdicts=verdicts,
                code={v.task.id: sources.of_task(v.task, v.messages) for v in verdicts},
                states=desk.mark_states(card.id, submission),
                history=list(history(desk.gradebook, desk.scheme.id, [card.id], desk.course.zone)),
            )
        )


class Code(_View):
    def get(self) -> None:
        course, student = self.desk.course, self.student()
        sources = StudentSources(course.submission(student).code, course.assignment)
        paths = sorted(sources.files, key=lambda path: path.endswith("__init__.py"))
        files = [sources.whole(path) for path in paths[:MAX_FILES]]
        self.write(self.html("code.html", name=self.name_of(student), files=files))


class Feedback(_View):
    def get(self) -> None:
        if not (card := self.scorecard()).report:
            raise ScenelabError(card.why_held)
        self.write(self.desk.feedback.page_for(card))


class HandedIn(_View):
    """A document that a page cannot hold. Only a PDF is opened in the browser."""

    def get(self, key: str, path: str) -> None:
        student = self.desk.student(key)
        answers = self.desk.answers_of(student, self.desk.course.submission(student))
        answers.elsewhere()
        if path not in answers.display.linked_files:
            raise NotFound("This work has no such file.")
        is_pdf = path.endswith(".pdf")
        self.set_header("Content-Type", "application/pdf" if is_pdf else "application/octet-stream")
        self.set_header("Content-Disposition", "inline" if is_pdf else "attachment")
        self.write(answers.display.linked_files[path])


class Script(_View):
    def get(self, name: str) -> None:
        if not (file := files("autograder.webapp") / "scripts" / name).is_file():
            raise NotFound("There is no such script.")
        self.set_header("Content-Type", "text/javascript; charset=UTF-8")
        self.write(file.read_bytes())
