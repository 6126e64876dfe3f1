#!/usr/bin/env bash
# C#: the NuGet package in a new .NET project, the Unity package's files on Mono, and tables.
# shellcheck source=tests/languages/world.bash
source "$(dirname "$0")/world.bash"

# Builds the project once, and sets PROJECT and GAME.
install_package() {
    PROJECT=$SHARED/project
    GAME=$PROJECT/out/Game.dll
    [[ ! -e $GAME ]] || return 0
    mkdir -p "$PROJECT"
    cp "$SOURCES"/csharp/{World,Game,Records}.cs "$PROJECT"
    cat >"$PROJECT/Game.csproj" <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><OutputType>Exe</OutputType></PropertyGroup>
  <ItemGroup><PackageReference Include="Retick" Version="$VERSION" /></ItemGroup>
</Project>
END
    dotnet build "$PROJECT" -v quiet -warnaserror -o "$PROJECT/out" --source "$PACKAGES" \
        --packages "$SHARED/nuget"
}

# Unpacks the Unity package once, and sets UNITY.
unpack_unity() {
    UNITY=$SHARED/package
    [[ -d $UNITY ]] || tar -C "$SHARED" -xf "$PACKAGES/org.retick.recorder-$VERSION.tgz"
}

on_mono() {
    export LD_LIBRARY_PATH=$BUILD
    CSHARP=(mono "$BUILD/bindings/types.exe")
}

test_the_world_has_the_checksums_of_cxx_and_bisect_names_the_path() {
    install_package
    agrees_with_cxx dotnet "$GAME" world
    bisects_to 'world.units[5].bag["rope"]' "dotnet $GAME world"
    json '.first.no_line_reason | test("written by C# code")' true
}

test_nested_state_makes_no_garbage() {
    install_package
    RETICK_RECORD=run.rtk RETICK_LEVEL=dumps expect 0 dotnet "$GAME" garbage
    has out '^0 bytes$'
}

test_inputs_and_snapshots_come_back() {
    install_package
    replays_and_restores dotnet "$GAME"
    writes_a_report dotnet "$GAME"
    traces_to "$SOURCES/csharp/Game.cs"
    has out 'Shout\{Text="hold"\}'
    has out 'game\.Soldiers\[10\]\.age = 4$'
    expect 1 retick bisect run.rtk --left "dotnet $GAME" --right "BUG=height dotnet $GAME" --json
    json '.first | [.phase, .changes[].path] | join(" ")' 'fight game.Heights[0][2]'
}

test_records_and_readonly_structs_come_back() {
    install_package
    replays_and_restores dotnet "$GAME" records
    expect 0 retick show run.rtk --frame 1
    has out 'Name\{Player=2, Text="north"\}'
    has out 'camp\.Scouts\[1\]\.At\.X\.m_rawValue = 131072$'
}

test_a_fault_stops_the_recorder_and_not_the_game() {
    install_package
    BUG=throw keeps_playing 'game\..*Strength: InvalidOperationException was thrown' dotnet "$GAME"
    BUG=duplicate keeps_playing 'game\.Soldiers: duplicate key 10' dotnet "$GAME"
    BUG=deep keeps_playing 'game\.Chain.*512 levels' dotnet "$GAME"
}

test_the_unity_packages_files_work_on_mono() {
    unpack_unity
    dotnet "$UNITY/Generator~/Retick.Generator.dll" Retick.g.cs "$UNITY/Runtime" "$SOURCES"/csharp/{World,Game}.cs
    lacks Retick.g.cs 'Reflection|Activator'
    mcs -langversion:7.2 -out:game.exe Retick.g.cs "$UNITY"/Runtime/*.cs "$SOURCES"/csharp/{World,Game}.cs
    export LD_LIBRARY_PATH=$UNITY/Plugins/linux-x64
    agrees_with_cxx mono game.exe world
    replays_and_restores mono game.exe
    has "$UNITY/Plugins/linux-x64/libretick.so.meta" 'Standalone: Linux64'
}

test_what_cannot_be_recorded_does_not_compile() {
    unpack_unity
    cat >Bad.cs <<'END'
[Retick.RetickDescribe] class Bad { private int hidden; public System.DateTime When; public object Any; }
END
    expect 1 dotnet "$UNITY/Generator~/Retick.Generator.dll" Retick.g.cs "$UNITY/Runtime" Bad.cs
    has err 'Bad\.hidden cannot be recorded: it is out of reach'
    has err 'Bad\.When cannot be recorded: nothing describes System\.DateTime'
    has err 'Bad\.Any cannot be recorded'
}

test_dotnet_format_passes() {
    cd "$ROOT" || exit
    dotnet format whitespace --folder --verify-no-changes \
        --include bindings/csharp/ bindings/csharp-generator/ examples/csharp/ tests/languages/csharp/
}

test_a_table_finds_each_field_by_reflection() {
    on_mono
    RETICK_RECORD=types.rtk RETICK_LEVEL=dumps RETICK_SNAPSHOT_EVERY=5 expect 0 "${CSHARP[@]}"
    same "$(cat out)" 'desync 3 9'
    same "$(fields types.rtk things)" "Flag:bool Letter:u16 Tiny:i8 Half:u16+2 Id:i32+1 Debt:i64 \
Seed:u64+4 Single:f32 Double:f64 Narrow:enum Wide:i64 At.X:fixed32.16 At.y:fixed32.16 Name:string \
Pair[0]:i16 Pair[1]:i16"
    same "$(last_row types.rtk things)" "Flag=1 Letter=233 Tiny=-3 Half=65535 Id=7 Debt=-9 \
Seed=18446744073709551615 Single=0x3f000000 Double=0x3fd0000000000000 Narrow=-56 Wide=1099511627776 \
At.X=32768 At.y=-65536 Name=61 Pair[0]=-1 Pair[1]=2"
    same "$(last_row types.rtk total)" "owner=42 value=48"
    expect 0 retick show types.rtk --frame 9
    has out '\bHigh\b'
    has out 'Types\.cs:[0-9]+'
    expect 0 retick info types.rtk --json
    json '[.program, .build, .match, .peer, .complete]' '["types","bü1","m","p",true]'
    replays "${CSHARP[@]}"
}

test_a_table_explains_what_it_cannot_log() {
    on_mono
    expect 0 "${CSHARP[@]}" fail
    has out 'WithString.Name is a reference \(String\)'
    has out 'WithPointer.Handle is IntPtr'
    has out 'WithDate.When is DateTime'
    has out '\bcount\b'
    has out '^logged Misuse: .*FormatException was thrown: thrown in Capture$'
    has out '^status Misuse True$'
    has out '^closed Misuse Ok True$'
}

test_tables_make_no_garbage() {
    on_mono
    expect 0 "${CSHARP[@]}" garbage
    has out '^0 bytes, True, Ok$'
}

test_bisect_finds_the_csharp_examples_desync() {
    on_mono
    local -r game="mono $BUILD/examples/towers.exe"
    LC_ALL=C expect 0 retick record -o run.rtk -- mono "$BUILD/examples/towers.exe"
    expect 1 retick bisect run.rtk --left "LC_ALL=en_US $game" --right "LC_ALL=de_DE $game" --json
    json '[.first.frame, .first.phase]' '[59,"upgrade"]'
    json '.first.changes[0] | [.table, .key, .field, .left, .right]' '["towers","1","Damage","7.5","75"]'
}

run_tests
