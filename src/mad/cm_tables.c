// SPDX-License-Identifier: BSD-2-Clause
/* The connection manager (IBA 12.6), and the RDMA IP service's private data (annex A11). */
#include "mad/layout.h"
#include "mad/mad.h"

/* clang-format off */

#define IDS HEX("LocalCommID", 0, 32), HEX("RemoteCommID", 32, 32)
#define SERVICE(offset) WORDS("ServiceID", offset, 64, MEANS_SERVICE)

const struct mt_name reject_reasons[] = {
	{ 1, "no QP is available" }, { 2, "no EEC is available" }, { 3, "no resources" },
	{ 4, "time-out" }, { 5, "unsupported request" }, { 6, "invalid communication ID" },
	{ 7, "invalid communication instance" }, { 8, "invalid service ID: nothing listens there" },
	{ 9, "invalid transport type" }, { 10, "stale connection" }, { 11, "the RDC does not exist" },
	{ 12, "invalid GID" }, { 13, "invalid LID" }, { 14, "invalid SL" },
	{ 15, "invalid traffic class" }, { 16, "invalid hop limit" }, { 17, "invalid packet rate" },
	{ 18, "invalid alternate GID" }, { 19, "invalid alternate LID" },
	{ 20, "invalid alternate SL" }, { 21, "invalid alternate traffic class" },
	{ 22, "invalid alternate hop limit" }, { 23, "invalid alternate packet rate" },
	{ 24, "port and CM redirection" }, { 25, "port redirection" }, { 26, "invalid path MTU" },
	{ 27, "too few responder resources" }, { 28, "the application refused" },
	{ 29, "invalid RNR retry count" }, { 30, "duplicate communication ID" },
	{ 31, "unsupported class version" }, { 32, "invalid flow label" },
	{ 33, "invalid alternate flow label" }, { 35, "unsupported vendor option" }, { 0, nullptr },
};
const struct mt_name sidr_statuses[] = {
	{ 0, "success" }, { 1, "unsupported service ID: nothing listens there" },
	{ 2, "the application refused" }, { 3, "no QP is available" }, { 4, "redirection" },
	{ 5, "unsupported class version" }, { 0, nullptr },
};
const struct mt_name apr_statuses[] = {
	{ 0, "success" }, { 1, "invalid communication ID" }, { 2, "unsupported" }, { 3, "rejected" },
	{ 4, "redirection" }, { 5, "it is the current path" }, { 6, "invalid QPN or EECN" },
	{ 7, "invalid LID" }, { 8, "invalid GID" }, { 9, "invalid flow label" },
	{ 10, "invalid traffic class" }, { 11, "invalid hop limit" }, { 12, "invalid packet rate" },
	{ 13, "invalid SL" }, { 0, nullptr },
};
const struct mt_name spr_statuses[] = {
	{ 0, "success" }, { 1, "busy" }, { 2, "rejected" }, { 0, nullptr },
};
static const struct mt_name transports[] = { { 0, "RC" }, { 1, "UC" }, { 2, "RD" }, { 0, nullptr } };
static const struct mt_name messages[] = { { 0, "REQ" }, { 1, "REP" }, { 2, "other" }, { 0, nullptr } };

#define IP_HEADER \
	DEC("IPMajorVersion", 0, 4), DEC("IPMinorVersion", 4, 4), DEC("IPVersion", 8, 4), \
	DEC("SourcePort", 16, 16), FIELD("SourceIP", 32, 128, .kind = MAD_IP), \
	FIELD("DestinationIP", 160, 128, .kind = MAD_IP)
static const struct mad_layout
	ip_connection = LAYOUT(IP_HEADER, BYTES("PrivateData", 288, 56)),
	ip_resolution = LAYOUT(IP_HEADER, BYTES("PrivateData", 288, 180));

static const struct mad_layout *private_data(const uint8_t *mad, const uint8_t *record)
{
	if (!service_is_ip(load_be64(record + CM_SERVICE_ID - MAD_HEADER_SIZE)))
		return nullptr;
	return mad_attribute(mad) == CM_REQ ? &ip_connection : &ip_resolution;
}

#define PATH(which, at) \
	DEC(which "LocalPortLID", at, 16), DEC(which "RemotePortLID", at + 16, 16), \
	GID(which "LocalPortGID", at + 32), GID(which "RemotePortGID", at + 160), \
	HEX(which "FlowLabel", at + 288, 20)
#define REQUEST_PATH(which, at) \
	PATH(which, at), ENUM(which "PacketRate", at + 314, 6, rate_names), \
	DEC(which "TrafficClass", at + 320, 8), DEC(which "HopLimit", at + 328, 8), \
	DEC(which "SL", at + 336, 4), DEC(which "SubnetLocal", at + 340, 1), \
	DEC(which "LocalACKTimeout", at + 344, 5)

static const struct mad_layout request = LAYOUT(
	HEX("LocalCommID", 0, 32), HEX("VendorID", 40, 24), SERVICE(64), GUID("LocalCAGUID", 128),
	HEX("LocalQ_Key", 224, 32), HEX("LocalQPN", 256, 24), DEC("ResponderResources", 280, 8),
	HEX("LocalEECN", 288, 24), DEC("InitiatorDepth", 312, 8), HEX("RemoteEECN", 320, 24),
	DEC("RemoteCMResponseTimeout", 344, 5), ENUM("TransportServiceType", 349, 2, transports),
	DEC("EndToEndFlowControl", 351, 1), HEX("StartingPSN", 352, 24),
	DEC("LocalCMResponseTimeout", 376, 5), DEC("RetryCount", 381, 3), HEX("P_Key", 384, 16),
	ENUM("PathPacketPayloadMTU", 400, 4, mtu_names), DEC("RDCExists", 404, 1),
	DEC("RNRRetryCount", 405, 3), DEC("MaxCMRetries", 408, 4), DEC("SRQ", 412, 1),
	DEC("ExtendedTransportType", 413, 3), REQUEST_PATH("Primary", 416),
	REQUEST_PATH("Alternate", 768), DEC("SAPSupported", 1117, 1),
	VARIANT("PrivateData", 1120, 92, private_data));

static const struct mad_layout receipt = LAYOUT(
	IDS, ENUM("MessageMRAed", 64, 2, messages), DEC("ServiceTimeout", 72, 5),
	BYTES("PrivateData", 80, 222));
static const struct mad_layout reject = LAYOUT(
	IDS, ENUM("MessageREJected", 64, 2, messages), DEC("RejectInfoLength", 72, 7),
	ENUM("Reason", 80, 16, reject_reasons), BYTES("AdditionalRejectInfo", 96, 72),
	BYTES("PrivateData", 672, 148));
static const struct mad_layout reply = LAYOUT(
	IDS, HEX("LocalQ_Key", 64, 32), HEX("LocalQPN", 96, 24), HEX("VendorIDHigh", 120, 8),
	HEX("LocalEECN", 128, 24), HEX("VendorIDMiddle", 152, 8), HEX("StartingPSN", 160, 24),
	HEX("VendorIDLow", 184, 8), DEC("ResponderResources", 192, 8), DEC("InitiatorDepth", 200, 8),
	DEC("TargetACKDelay", 208, 5), DEC("FailoverAccepted", 213, 2),
	DEC("EndToEndFlowControl", 215, 1), DEC("RNRRetryCount", 216, 3), DEC("SRQ", 219, 1),
	GUID("LocalCAGUID", 224), BYTES("PrivateData", 288, 196));
static const struct mad_layout
	only_private = LAYOUT(IDS, BYTES("PrivateData", 64, 224)),
	disconnect = LAYOUT(IDS, HEX("RemoteQPN", 64, 24), BYTES("PrivateData", 96, 220));

static const struct mad_layout resolve = LAYOUT(
	HEX("RequestID", 0, 32), HEX("P_Key", 32, 16), SERVICE(64),
	VARIANT("PrivateData", 128, 216, private_data));
static const struct mad_layout resolved = LAYOUT(
	HEX("RequestID", 0, 32), ENUM("SIDRStatus", 32, 8, sidr_statuses),
	DEC("AdditionalInfoLength", 40, 8), HEX("VendorIDHigh", 48, 16), HEX("QPN", 64, 24),
	HEX("VendorIDLow", 88, 8), SERVICE(96), HEX("Q_Key", 160, 32),
	BYTES("AdditionalInfo", 192, 72), BYTES("PrivateData", 768, 136));

static const struct mad_layout load_path = LAYOUT(
	IDS, HEX("RemoteQPN", 96, 24), DEC("RemoteCMResponseTimeout", 120, 5), PATH("Alternate", 160),
	DEC("AlternateTrafficClass", 472, 8), DEC("AlternateHopLimit", 480, 8),
	ENUM("AlternatePacketRate", 490, 6, rate_names), DEC("AlternateSL", 496, 4),
	DEC("AlternateSubnetLocal", 500, 1), DEC("AlternateLocalACKTimeout", 504, 5),
	BYTES("PrivateData", 512, 168));
static const struct mad_layout suggest_path = LAYOUT(
	IDS, HEX("RemoteQPN", 96, 24), DEC("AlternateLocalPortLID", 160, 16),
	GID("AlternateLocalPortGID", 192), BYTES("PrivateData", 512, 168));
#define PATH_REPLY(status, names) LAYOUT( \
	IDS, DEC("AdditionalInfoLength", 64, 8), ENUM(status, 72, 8, names), \
	BYTES("AdditionalInfo", 96, 72), BYTES("PrivateData", 672, 148))
static const struct mad_layout
	path_loaded = PATH_REPLY("APStatus", apr_statuses),
	path_suggested = PATH_REPLY("SPStatus", spr_statuses);

static const struct mad_attribute attributes[] = {
	{ CM_REQ, "REQ", &request },
	{ CM_MRA, "MRA", &receipt },
	{ CM_REJ, "REJ", &reject },
	{ CM_REP, "REP", &reply },
	{ 0x14, "RTU", &only_private },
	{ CM_DREQ, "DREQ", &disconnect },
	{ CM_DREP, "DREP", &only_private },
	{ CM_SIDR_REQ, "SIDR_REQ", &resolve },
	{ CM_SIDR_REP, "SIDR_REP", &resolved },
	{ CM_LAP, "LAP", &load_path },
	{ CM_APR, "APR", &path_loaded },
	{ CM_SAP, "SAP", &suggest_path },
	{ CM_SPR, "SPR", &path_suggested },
	{},
};

const struct mad_class_layout cm_class = { &plain_header, MAD_HEADER_SIZE, attributes };
