"""Route files: a procedure as YAML that is easy to type. docs/procedures.md describes the format."""

from rnp_envs.procedures.route_file.reading import MAX_BYTES, read_route
from rnp_envs.procedures.route_file.writing import route_text

__all__ = ["MAX_BYTES", "read_route", "route_text"]
