from odrl.dataspace.admin.datasets import DatasetAdmin
from odrl.dataspace.admin.negotiations import NegotiationAdmin
from odrl.dataspace.admin.partners import PartnerAdmin

__all__ = ["DatasetAdmin", "NegotiationAdmin", "PartnerAdmin"]
