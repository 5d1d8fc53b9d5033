from pagekiln.aws.layout import Deployment
from pagekiln.aws.signing import SignFunction

handler = SignFunction(Deployment.from_env())
