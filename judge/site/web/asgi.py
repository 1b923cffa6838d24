"""What Granian loads in each worker process."""

from judge.site import environment
from judge.site.supervisor import follow_parent
from judge.site.web.loading import loading

follow_parent()
with loading():
    from judge.site.web.application import Application

    app = Application()
with environment.exclusively("start"):
    pass  # `holdshort serve` holds this until the database and the policy are ready
