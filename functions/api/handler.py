from pagekiln.api.logs import log_as_json
from pagekiln.aws import functions
from pagekiln.aws.layout import Deployment

log_as_json()
handler = functions.api(Deployment.from_env())
