"""What `cdk deploy` runs."""

import sys

from aws_cdk import App, Validations
from cdk_nag import AwsSolutionsChecks

from infra.settings import StackSettings
from infra.stack import PagekilnStack
from pagekiln.errors import PagekilnError

app = App()
try:
    PagekilnStack(app, StackSettings.from_context(app.node.get_all_context()))
except PagekilnError as error:
    sys.exit(f"error: {error}")
Validations.of(app).add_plugins(AwsSolutionsChecks(app))
app.synth()
