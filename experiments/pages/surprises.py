"""The page on which a lab confirms a result that a model found hard to believe."""

from functools import cached_property
from typing import Any

from experiments.models import Surprise
from experiments.services.surprises import confirm
from labs.models import Role
from labs.web.pages import ProjectFormPage
from pozzolan.wording import shown


class ConfirmPage(ProjectFormPage):
    title = button = "The result is right"
    role = Role.TECHNICIAN

    @cached_property
    def surprise(self) -> Surprise:
        return self.find(Surprise.objects.all())

    @property
    def introduction(self) -> str:
        result = self.surprise.result
        return f"The {shown(result.property, result.value)} of {result.mix} has been checked, and stands."

    def submit(self, **values: Any) -> str:
        confirm(surprise=self.surprise, actor=self.actor)
        return self.surprise.result.get_absolute_url()
