"""What `cdk deploy` runs."""

import sys

from aws_cdk import App, Validations
from cdk_nag import AwsSolutionsChecks

from infra.settings import StackSettings
from infra.stack import PagekilnStack
from pagekiln.errors import PagekilnError

app = App()
# CDK's own keys have a colon, a slash or a dash in them, or are in camel case.
context = {
    name: value
    for name, value in app.node.get_all_context().items()
    if name.isidentifier() and name.islower()
}
try:
    PagekilnStack(app, StackSettings.model_validate(context))
except PagekilnError as error:
    sys.exit(f"error: {error}")
Validations.of(app).add_plugins(AwsSolutionsChecks(app))
app.synth()
