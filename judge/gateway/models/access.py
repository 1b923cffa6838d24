from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Account(AbstractBaseUser):
    """A person who uses the console."""

    name = models.CharField(max_length=100, unique=True)
    # Empty for someone who was removed, or to whom the identity provider gives no role.
    role = models.CharField(max_length=16)
    # The row stays, so that the name in the audit log goes to nobody else by accident.
    removed_at = models.DateTimeField(null=True)
    # For single sign-on: a digest of the provider and of its id for this person.
    subject = models.CharField(max_length=64, null=True, blank=True, unique=True)
    # For single sign-on: the address that the provider has verified, if any.
    email = models.CharField(max_length=254, blank=True, default="", db_default="")
    # Whether their decisions in the console wait a few seconds, in which they can be undone.
    wants_undo = models.BooleanField(default=True, db_default=True)

    objects = BaseUserManager()
    USERNAME_FIELD = "name"

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        """Django asks this with every request, so a session ends with its account's role."""
        return bool(self.role)


class SignInTries(models.Model):
    """Recent wrong passwords for one name, from one source, or both. Each is a digest, or empty for any."""

    name = models.CharField(max_length=64, blank=True)
    source = models.CharField(max_length=64, blank=True)
    count = models.PositiveIntegerField(default=0)
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "source"], name="one_count_of_tries")]


class SignInLink(models.Model):
    account = models.ForeignKey(Account, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class ApiKey(models.Model):
    """Several keys may share a name, so that an agent's key can be replaced without a gap."""

    name = models.CharField(max_length=100)
    role = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=16)
    created_at = models.DateTimeField(auto_now_add=True)
    created_by = models.CharField(max_length=100, blank=True, db_default="")
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
