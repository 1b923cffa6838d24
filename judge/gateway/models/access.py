from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Account(AbstractBaseUser):
    """A person who uses the console."""

    name = models.CharField(max_length=100, unique=True)
    role = models.CharField(max_length=16)
    failed_sign_ins = models.PositiveIntegerField(default=0)
    last_failed_at = models.DateTimeField(null=True)

    objects = BaseUserManager()
    USERNAME_FIELD = "name"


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
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
