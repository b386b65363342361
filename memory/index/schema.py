"""These database features let each process keep a copy of the index in step, without writers taking any lock."""

from typing import Any

from django.db import models


class TransactionId(models.Func):
    template = "pg_current_xact_id()::text::bigint"
    output_field = models.BigIntegerField()


class LogsRemovals(models.BaseConstraint):
    """This installs a trigger that records the ids of deleted passages, whichever cascade or statement deletes them."""

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"""
            CREATE FUNCTION {self.name}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
                INSERT INTO memory_removal (space_id, passage_ids)
                SELECT space_id, array_agg(id) FROM removed GROUP BY space_id;
                RETURN NULL;
            END $$;
            CREATE TRIGGER {self.name} AFTER DELETE ON {model._meta.db_table}
            REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION {self.name}()
        """

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP FUNCTION {self.name} CASCADE"

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """The trigger constrains nothing, so there is nothing to validate."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LogsRemovals) and other.name == self.name
