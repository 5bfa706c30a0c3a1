"""Library calls that leave no state behind which could change a test's result."""

# Calling any other library function for its effect, on import or in a hook, may change how the tests run.
HARMLESS_PREFIXES = (
    # They act only on their arguments.
    *("builtins.", "bisect.", "collections.", "copy.", "csv.", "functools.", "heapq.", "itertools.", "json."),
    *("operator.", "pickle.", "re.", "textwrap.", "tomllib.", "typing.", "typing_extensions.", "yaml.dump"),
    *("yaml.safe_", "random.shuffle", "contextlib.", "dataclasses.", "importlib.util.", "importlib.metadata."),
    # They report.
    *("logging.", "loguru.", "structlog.", "pprint.", "traceback.", "warnings.warn", "faulthandler.", "tracemalloc."),
    *("sys.stdout.", "sys.stderr.", "sys.__stdout__.", "sys.__stderr__.", "rich.", "colorama.", "click.echo"),
    *("click.secho", "coverage.", "cProfile.", "allure.", "pytest.register_assert_rewrite", "pytest.fail"),
    # They touch files and processes. Whether a tracked file is rewritten is judged separately.
    *("pathlib.", "shutil.", "tempfile.", "subprocess.", "os.makedirs", "os.mkdir", "os.remove", "os.unlink"),
    *("os.rmdir", "os.close", "os.chmod", "os.path.", "os.kill", "os.write", "time.sleep", "gc.collect"),
    # They arrange for other code to run, which is read where it can be.
    *("atexit.", "weakref.finalize", "asyncio.run", "anyio.run", "importlib.import_module", "importlib.invalidate_"),
    *("unittest.main", "unittest.addModuleCleanup", "pytest.main", "pytest.hookimpl", "pytest.mark.", "unittest.skip"),
    # They start a framework as it would be started anyway, or only forbid something.
    *("django.setup", "matplotlib.use", "matplotlib.pyplot.switch_backend", "matplotlib.pyplot.close"),
    *("pytest_socket.disable_socket", "numpy.set_printoptions", "multiprocessing.freeze_support"),
)
# A call whose result is kept is taken to only make that result, unless its last name starts with one of these.
SETTING_VERBS = (
    *("set", "install", "enable", "disable", "activate", "apply", "configure", "patch_all", "monkey_patch"),
    *("seed", "signal", "load_dotenv"),
)
# These put a library's object, such as a fake clock or a fake network, in force.
STARTING_METHODS = ("start", "__enter__", "enable", "activate", "install")
# As a decorator, one of these adds its function to a table that other code reads.
REGISTERING_VERBS = ("register", "override", "connect", "listens_for", "receiver", "subscribe")
