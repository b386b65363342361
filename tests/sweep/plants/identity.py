from memory.identity.access import Delegate
from memory.identity.applications.services import create_application
from memory.identity.applications.users import act_for
from memory.identity.keys import create_key
from memory.identity.spaces.projects import create_project
from memory.suppression.tombstones import suppress
from tests.fixtures.people import person

ORDER = 0


def plant(scene):
    create_key(scene.owner, name=scene.text, scope="write")
    create_project(scene.owner, path=scene.text)
    suppress(scene.space.id, "note", [scene.text + " erased"])
    founder = person("founder", tenant_admin=True)
    application = create_application(founder, name="Support bot")
    key = create_key(founder, name="Bot", scope="delegate", application=application.id).key
    create_project(act_for(Delegate(key, application), external_id="customer"), path=scene.text)
