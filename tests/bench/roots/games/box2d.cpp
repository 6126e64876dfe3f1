// Three small Box2D scenes. A body's members are private, so each scene records them in one of the
// ways that are open to a game: `game pile` hands over the transforms where they lie, `game joints`
// copies each body into a row, and `game bullets` computes each field from the body.
#include <box2d/box2d.h>
#include <retick.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace
{

constexpr int32_t frames = 150;
constexpr int32_t frames_per_kick = 40;

struct body_row {
    float x;
    float y;
    float angle;
    b2Vec2 velocity;
    float spin;
};

struct kick {
    uint32_t body;
    int32_t x;
    int32_t y;
};

const b2Body &as_body(const void *row)
{
    return *static_cast<const b2Body *>(row);
}

void read_x(const void *row, retick_value *value, void *)
{
    value->real = as_body(row).GetPosition().x;
}

void read_y(const void *row, retick_value *value, void *)
{
    value->real = as_body(row).GetPosition().y;
}

void read_angle(const void *row, retick_value *value, void *)
{
    value->real = as_body(row).GetAngle();
}

const std::vector<retick_field> live_fields = {
    RETICK_GIVEN_KEY("id"),
    RETICK_FIELD(b2Transform, p.x, RETICK_F32, 0),
    RETICK_FIELD(b2Transform, p.y, RETICK_F32, 0),
    RETICK_FIELD(b2Transform, q.s, RETICK_F32, 0),
    RETICK_FIELD(b2Transform, q.c, RETICK_F32, 0),
};

const std::vector<retick_field> copied_fields = {
    RETICK_GIVEN_KEY("id"),
    RETICK_FIELD(body_row, x, RETICK_F32, 0),
    RETICK_FIELD(body_row, y, RETICK_F32, 0),
    RETICK_FIELD(body_row, angle, RETICK_F32, 0),
    RETICK_FIELD(body_row, velocity.x, RETICK_F32, 0),
    RETICK_FIELD(body_row, velocity.y, RETICK_F32, 0),
    RETICK_FIELD(body_row, spin, RETICK_F32, 0),
};

const std::vector<retick_field> computed_fields = {
    RETICK_GIVEN_KEY("id"),
    RETICK_FIELD_READ("x", RETICK_F32, 0, read_x),
    RETICK_FIELD_READ("y", RETICK_F32, 0, read_y),
    RETICK_FIELD_READ("angle", RETICK_F32, 0, read_angle),
};

const retick_field kick_fields[] = {
    RETICK_FIELD(kick, body, RETICK_U32, 0),
    RETICK_FIELD(kick, x, RETICK_I32, 0),
    RETICK_FIELD(kick, y, RETICK_I32, 0),
};

struct game {
    b2World world{b2Vec2(0, -10)};
    b2Body *ground = nullptr;
    std::vector<b2Body *> bodies;
    const std::vector<retick_field> *fields = &live_fields;
    retick_table body_table = 0;
};

void capture(retick_recorder *recorder, void *user)
{
    const game &g = *static_cast<const game *>(user);
    for (size_t i = 0; i < g.bodies.size(); i++) {
        const b2Body &body = *g.bodies[i];
        if (g.fields == &live_fields) {
            retick_row(recorder, g.body_table, i, &body.GetTransform());
        } else if (g.fields == &computed_fields) {
            retick_row(recorder, g.body_table, i, &body);
        } else {
            const body_row row = {body.GetPosition().x, body.GetPosition().y, body.GetAngle(),
                                  body.GetLinearVelocity(), body.GetAngularVelocity()};
            retick_row(recorder, g.body_table, i, &row);
        }
    }
}

// A box, a ball or a pentagon, in turn.
b2Body *add_body(game &g, float x, float y)
{
    static const b2Vec2 pentagon[] = {
        {-0.45F, -0.4F}, {0.4F, -0.45F}, {0.55F, 0.15F}, {0, 0.55F}, {-0.55F, 0.2F}};
    b2BodyDef def;
    def.type = b2_dynamicBody;
    def.position.Set(x, y);
    def.angle = 0.1F * static_cast<float>(g.bodies.size());
    def.angularDamping = 0.2F;
    b2PolygonShape polygon;
    b2CircleShape circle;
    b2FixtureDef fixture;
    fixture.shape = &polygon;
    fixture.density = 1.5F;
    fixture.friction = 0.6F;
    fixture.restitution = 0.2F;
    switch (g.bodies.size() % 3) {
    case 0:
        polygon.SetAsBox(0.5F, 0.4F);
        break;
    case 1:
        circle.m_radius = 0.45F;
        fixture.shape = &circle;
        break;
    default:
        polygon.Set(pentagon, RETICK_COUNT(pentagon));
    }
    g.bodies.push_back(g.world.CreateBody(&def));
    g.bodies.back()->CreateFixture(&fixture);
    return g.bodies.back();
}

void add_ground(game &g, float width)
{
    const b2Vec2 corners[] = {{-1, 20}, {width + 1, 20}, {width, 0.1F}, {width / 2, -0.1F}, {0, 0}};
    const b2BodyDef def;
    b2ChainShape chain;
    chain.CreateLoop(corners, RETICK_COUNT(corners));
    g.ground = g.world.CreateBody(&def);
    g.ground->CreateFixture(&chain, 0);
}

void add_pile(game &g, int rows, int columns)
{
    add_ground(g, 1.3F * static_cast<float>(columns + 1));
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            add_body(g, 1.1F + 1.3F * static_cast<float>(column) + 0.15F * static_cast<float>(row),
                     0.9F + 1.3F * static_cast<float>(row));
        }
    }
}

// Two more bodies, one above the other, and the point between them.
struct pair {
    b2Body *a;
    b2Body *b;
    b2Vec2 middle;
};

pair add_pair(game &g)
{
    const float x = 1.5F + static_cast<float>(g.bodies.size());
    return {add_body(g, x, 1), add_body(g, x + 0.3F, 2.3F), b2Vec2(x + 0.1F, 1.6F)};
}

void add_driven_joints(game &g)
{
    pair p = add_pair(g);
    b2RevoluteJointDef hinge;
    hinge.Initialize(p.a, p.b, p.middle);
    hinge.enableLimit = hinge.enableMotor = true;
    hinge.lowerAngle = -0.4F;
    hinge.upperAngle = 0.5F;
    hinge.motorSpeed = 1;
    hinge.maxMotorTorque = 8;
    g.world.CreateJoint(&hinge);

    p = add_pair(g);
    b2PrismaticJointDef piston;
    piston.Initialize(p.a, p.b, p.middle, b2Vec2(0.6F, 0.8F));
    piston.enableLimit = piston.enableMotor = true;
    piston.lowerTranslation = -0.2F;
    piston.upperTranslation = 0.4F;
    piston.motorSpeed = 0.5F;
    piston.maxMotorForce = 20;
    g.world.CreateJoint(&piston);

    p = add_pair(g);
    b2WheelJointDef wheel;
    wheel.Initialize(p.a, p.b, p.b->GetPosition(), b2Vec2(0, 1));
    wheel.enableMotor = true;
    wheel.motorSpeed = 3;
    wheel.maxMotorTorque = 2;
    b2LinearStiffness(wheel.stiffness, wheel.damping, 4, 0.7F, p.a, p.b);
    g.world.CreateJoint(&wheel);
}

void add_passive_joints(game &g)
{
    pair p = add_pair(g);
    b2DistanceJointDef spring;
    spring.Initialize(p.a, p.b, p.a->GetPosition(), p.middle);
    spring.minLength = 0.4F;
    spring.maxLength = 0.8F;
    b2LinearStiffness(spring.stiffness, spring.damping, 2, 0.3F, p.a, p.b);
    g.world.CreateJoint(&spring);

    p = add_pair(g);
    b2WeldJointDef weld;
    weld.Initialize(p.a, p.b, p.middle);
    g.world.CreateJoint(&weld);

    p = add_pair(g);
    b2PulleyJointDef pulley;
    pulley.Initialize(p.a, p.b, p.middle + b2Vec2(-1, 4), p.middle + b2Vec2(1, 4),
                      p.a->GetPosition(), p.middle, 1.5F);
    g.world.CreateJoint(&pulley);
}

void build_scene(game &g, const std::string &scene)
{
    if (scene == "joints") {
        g.fields = &copied_fields;
        add_ground(g, 14);
        add_driven_joints(g);
        add_passive_joints(g);
    } else if (scene == "bullets") {
        g.fields = &computed_fields;
        add_pile(g, 1, 5);
        b2Body *bullet = add_body(g, 1, 9);
        bullet->SetBullet(true);
        bullet->SetLinearVelocity(b2Vec2(18, -60));
    } else {
        add_pile(g, 3, 4);
    }
}

} // namespace

int main(int argc, char **argv)
{
    game g;
    retick_desc desc = {};
    desc.size = sizeof desc;
    desc.program = "box2d";
    desc.capture = capture;
    desc.user = &g;
    retick_recorder *recorder = retick_open(&desc);
    build_scene(g, argc > 1 ? argv[1] : "pile");
    const uint32_t flags = RETICK_STATE | (g.fields == &copied_fields ? RETICK_COPIES : 0);
    g.body_table = retick_define(recorder, "bodies", flags, g.fields->data(), g.fields->size());
    const retick_table kick_table =
        retick_define(recorder, "kicks", RETICK_INPUT, kick_fields, RETICK_COUNT(kick_fields));
    for (int32_t frame = 0; frame < frames && retick_begin(recorder, frame) != 0; frame++) {
        kick made = {static_cast<uint32_t>(frame / 7), 4 - frame / 16, 7};
        const size_t pressed = frame % frames_per_kick == frames_per_kick - 1 ? 1 : 0;
        if (retick_input(recorder, kick_table, &made, pressed, 1, sizeof made) > 0) {
            b2Body &body = *g.bodies[made.body % g.bodies.size()];
            body.ApplyLinearImpulse(b2Vec2(static_cast<float>(made.x), static_cast<float>(made.y)),
                                    body.GetPosition() + b2Vec2(0.1F, 0), true);
        }
        g.world.Step(1.0F / 60, 6, 2);
        retick_end(recorder);
    }
    return retick_close(recorder) == RETICK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
