"""scenelab's own tables in nbgrader's gradebook, which nbgrader leaves alone.

A mark, its reasons and its history are therefore stored in one transaction, and in one file.
"""

from sqlalchemy import JSON, Column, DateTime, Float, Integer, MetaData, String, Table, Text

TABLES = MetaData()

details = Table(  # how a person came to a mark
    "scenelab_details",
    TABLES,
    Column("grade_id", String(32), primary_key=True),
    Column("content", JSON, nullable=False),
)
rubrics = Table(
    "scenelab_rubric",
    TABLES,
    Column("assignment_id", String(32), primary_key=True),
    Column("question", String(128), primary_key=True),
    Column("content", JSON, nullable=False),
)
changes = Table(
    "scenelab_history",
    TABLES,
    Column("id", Integer, primary_key=True),
    Column("assignment_id", String(32), nullable=False),
    Column("student", String(128), nullable=False, index=True),
    Column("item", String(128), nullable=False),
    Column("time", DateTime, nullable=False),
    Column("who", Text, nullable=False),
    Column("before", Float),
    Column("after", Float),
    Column("why", Text, nullable=False),
)
