"""Who works on what: people, labs, projects and roles, with the audit log and the stored files of each project."""

from django.contrib.auth.models import AbstractUser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.urls import reverse
from knox.models import AbstractAuthToken

from pozzolan.concrete.records import MAX_TEXT_LENGTH


class User(AbstractUser):  # type: ignore[django-manager-missing]  # Knox has no stubs.
    """A superuser is the server's administrator, and may do anything in any project."""


class Token(AbstractAuthToken):
    name = models.CharField(max_length=100)
    read_only = models.BooleanField(default=False)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.name


class Lab(models.Model):
    name = models.CharField(max_length=MAX_TEXT_LENGTH, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Project(models.Model):
    """The unit of sharing, and the only access boundary."""

    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    description = models.TextField(blank=True, max_length=2000)
    labs = models.ManyToManyField(Lab, related_name="projects")
    data_revision = models.PositiveIntegerField(default=0)
    needs_second_person = models.BooleanField(default=False, help_text="Nobody approves a version that they asked for.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.url("project")

    def url(self, page: str, *args: object) -> str:
        return reverse(page, args=[self.slug, *args])


class Role(models.TextChoices):
    """Each role may do all that those before it may."""

    VIEWER = "viewer"
    TECHNICIAN = "technician"
    SCIENTIST = "scientist"
    MANAGER = "manager"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        verbose_name = "member"
        ordering = ["lab__name", "user__username"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_person_and_project")]

    def __str__(self) -> str:
        return str(self.user)

    def get_absolute_url(self) -> str:
        return self.project.url("member", self.pk)


class Authored(models.Model):
    # No author means the operator at the command line, so an account is deactivated and never deleted.
    author = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    created_at = models.DateTimeField("when", auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def author_name(self) -> str:
        return self.author.username if self.author else "operator"


class AuditEntry(Authored):
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="audit_entries")
    action = models.CharField(max_length=40)
    subject = models.TextField()
    subject_key = models.CharField(max_length=200, db_index=True)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [models.Index(fields=["project", "action"], name="audit_entries_by_action")]
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"

    def verb(self) -> str:
        return self.action.rpartition(".")[2].replace("_", " ")

    def summary(self) -> str:
        return _in_words(self.details)


def _in_words(detail: object) -> str:
    if isinstance(detail, dict) and detail.keys() == {"from", "to"}:
        return f"{_in_words(detail['from'])} → {_in_words(detail['to'])}"
    if isinstance(detail, dict) and detail:
        return "; ".join(f"{name}: {_in_words(inner)}" for name, inner in detail.items())
    return "—" if detail in (None, "", {}) else str(detail)


class Blob(models.Model):
    """A file kept in the database, so that it commits with the row that refers to it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="blobs")
    sha256 = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="one_blob_per_content")]

    def __str__(self) -> str:
        return self.sha256


class BlobChunk(models.Model):
    blob = models.ForeignKey(Blob, models.CASCADE, related_name="chunks")
    position = models.PositiveIntegerField()
    compressed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blob", "position"], name="one_chunk_per_position")]

    def __str__(self) -> str:
        return f"{self.blob} part {self.position}"
