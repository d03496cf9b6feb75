"""What macOS reads about the application."""

from bootstrap import OLDEST_MACOS

from lvqstudio.gui.desktop.file_types import ALL, OWN_BY_LAST_ENDING

INFO_PLIST = {
    "LSApplicationCategoryType": "public.app-category.education",
    "LSMinimumSystemVersion": f"{OLDEST_MACOS}.0",
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": kind.title,
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Owner" if kind in OWN_BY_LAST_ENDING else "Alternate",
            "LSItemContentTypes": [kind.apple],
        }
        for kind in ALL
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": kind.apple,
            "UTTypeDescription": kind.title,
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {"public.filename-extension": [kind.ending.removeprefix(".")]},
        }
        for kind in OWN_BY_LAST_ENDING
    ],
}
