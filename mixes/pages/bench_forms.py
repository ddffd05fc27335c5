"""The fields in which mixes, batches and results are typed."""

import re
from typing import Any

from django import forms

FOCUSED = {"data-focus": ""}  # For keyboard.js.


class AgesField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(f"{age:g}" for age in value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[float]:
        try:
            return [float(age) for age in re.findall(r"[^\s,;]+", super().clean(value))]
        except ValueError:
            raise forms.ValidationError("Give the ages in days, as in 7, 28.") from None


class ReasonForm(forms.Form):
    reason = forms.CharField(help_text="It stays in the history.", widget=forms.TextInput(FOCUSED))
