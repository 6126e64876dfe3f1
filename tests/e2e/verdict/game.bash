# For the scripts that run tests/e2e/verdict/game.c, which is `verdict-game` on their PATH.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "${BASH_SOURCE[0]}")/../../support/e2e.bash"

PATH=$PATH:$BUILD/tests
unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY GAME MATCH PEER

# recorded LOG [SWITCH...]: a log of the game. One that dies on purpose leaves its log too.
recorded() {
    RETICK_THREADS=0 RETICK_RECORD=$1 GAME=${*:2} verdict-game || [[ -s $1 ]]
}
