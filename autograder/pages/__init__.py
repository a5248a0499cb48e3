"""The class report and the students' feedback, as web pages."""
