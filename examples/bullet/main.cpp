// A stack of crates in Bullet, whose types cannot be edited, with one real desync: a setting for
// slow machines also lowers the solver's iterations.
//
//     make engines
//     cd build/examples
//     ../retick record -o run.rtk -- ./bullet
//     ../retick bisect run.rtk --left ./bullet --right 'LOW_QUALITY=1 ./bullet'
#include <retick.hpp>

#include <btBulletDynamicsCommon.h>

#include <cstdlib>

// The fourth float of a btVector3 is padding.
RETICK_DESCRIBE_TYPE(btVector3, self.x(), self.y(), self.z())
RETICK_DESCRIBE_TYPE(btMatrix3x3, retick::named("x", self[0]), retick::named("y", self[1]),
                     retick::named("z", self[2]))
RETICK_DESCRIBE_TYPE(btRigidBody, retick::named("origin", self.getWorldTransform().getOrigin()),
                     retick::named("basis", self.getWorldTransform().getBasis()),
                     retick::named("velocity", self.getLinearVelocity()),
                     retick::named("spin", self.getAngularVelocity()),
                     retick::named("activation", self.getActivationState()))

namespace
{

struct crate {
    int id;
    std::unique_ptr<btRigidBody> body;
    RETICK_DESCRIBE(crate, retick::key(id), body)
};

struct push {
    size_t crate;
    float strength;
    RETICK_DESCRIBE(push, crate, strength)
};

std::unique_ptr<btRigidBody> make_body(btCollisionShape &shape, float mass, const btVector3 &at)
{
    btVector3 inertia(0, 0, 0);
    shape.calculateLocalInertia(mass, inertia);
    auto body = std::make_unique<btRigidBody>(mass, nullptr, &shape, inertia);
    body->getWorldTransform().setOrigin(at);
    return body;
}

} // namespace

int main()
{
    btBoxShape box({0.5F, 0.5F, 0.5F});
    btBoxShape slab({50, 1, 50});
    const std::unique_ptr<btRigidBody> ground = make_body(slab, 0, {0, -1, 0});
    std::vector<crate> crates;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld physics(&dispatcher, &broadphase, &solver, &configuration);
    physics.getSolverInfo().m_numIterations = std::getenv("LOW_QUALITY") != nullptr ? 4 : 10;
    physics.addRigidBody(ground.get());
    for (int id = 1; id <= 5; id++) {
        crates.push_back({id, make_body(box, 1, {0, 1.2F * static_cast<float>(id), 0})});
        physics.addRigidBody(crates.back().body.get());
    }

    retick::recorder recorder{retick::options("crates")};
    for (int frame = 0; frame < 120 && recorder.begin(frame); frame++) {
        std::vector<push> pushes(frame == 60 ? 1 : 0, {2, 3});
        recorder.input("pushes", pushes);
        for (const push &each : pushes) {
            crates.at(each.crate).body->applyCentralImpulse({each.strength, 0, 0});
        }
        physics.stepSimulation(1.0F / 60, 0);
        recorder.state("crates", crates);
        recorder.end();
    }
    return 0;
}
